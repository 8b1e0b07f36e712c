import {
  applyDecorators,
  Catch,
  Controller,
  UseFilters,
  type ArgumentsHost,
  type ExceptionFilter,
} from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { fileURLToPath } from 'node:url';
import { Liquid } from 'liquidjs';
import type { Refusal } from '#common';
import { refusalFor } from '../http/errors.js';

/** The filled-in fields of a form or a query string. */
export type Form = Partial<Record<string, string>>;

const views = new Liquid({
  root: fileURLToPath(new URL('views', import.meta.url)),
  extname: '.liquid',
  outputEscape: 'escape',
  strictFilters: true,
  cache: true,
});

export async function show(reply: FastifyReply, view: string, data: object = {}): Promise<void> {
  const html = (await views.renderFile(view, data)) as string;
  await reply.type('text/html; charset=utf-8').send(html);
}

/** Shows a page again, with the reason that its form was refused. */
export function showRefused(reply: FastifyReply, refusal: Refusal, view: string, data?: object) {
  const { status, message, extras } = refusal;
  if (extras.retryAfterSeconds) reply.header('retry-after', extras.retryAfterSeconds);
  return show(reply.status(status), view, { ...data, problem: message });
}

export async function goTo(reply: FastifyReply, path: string): Promise<void> {
  await reply.redirect(path, 303);
}

@Catch()
class ErrorPage implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): Promise<void> {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    return showRefused(reply, refusalFor(error, reply.request.id), 'error');
  }
}

/** Pages under /admin. The guard covers them by that path, whatever is declared here. */
export const ConsoleController = (path = '') =>
  applyDecorators(Controller(`admin/${path}`), UseFilters(ErrorPage), ApiExcludeController());
