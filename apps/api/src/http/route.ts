import { applyDecorators, createParamDecorator, Param, type Type } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { ApiBody, ApiExtension } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { NIL } from 'uuid';
import type { Caller } from '#accounts';
import { notFound, Refusal } from '#platform/errors';
import { isId } from '#platform/ids';

export interface RouteRules {
  /** Who may call. Left out, it takes a full-access API key. */
  access?: 'public' | 'sending';
  /** Bytes of JSON, if not 1 MB. */
  bodyLimit?: number;
  /** The body is an email. Its attachments' content is decoded on the way in, apart from the limit. */
  hasAttachments?: boolean;
  /** A field of the body may be a list of millions of values, which is parsed a piece at a time. */
  hasLongList?: boolean;
  /** The handler applies the rate limit itself, because a replay is exempt. */
  idempotent?: boolean;
}

declare module 'fastify' {
  interface FastifyContextConfig {
    rules?: RouteRules;
  }
  interface FastifyRequest {
    caller: Caller | null;
  }
}

export const Route = (rules: RouteRules) =>
  applyDecorators(RouteConfig({ rules }), ApiExtension('x-rules', rules));

export function callerOf({ caller }: FastifyRequest): Caller {
  if (!caller) throw new Error('This route is not behind an API key');
  return caller;
}

export const AccountId = createParamDecorator(
  (_: unknown, context) => callerOf(context.switchToHttp().getRequest()).account.id,
);

export const EmailAccountId = createParamDecorator(
  (_: unknown, context) => callerOf(context.switchToHttp().getRequest()).emailAccount.id,
);

/** A path id. One that is not a UUID names nothing, so it is a 404 like any other. */
export const Id = (what: string, name = 'id') =>
  Param(name, {
    transform(value: string) {
      if (!isId(value)) throw notFound(what);
      return value.toLowerCase();
    },
  });

/**
 * A path id for a service that checks its input before it looks anything up. One that is not a UUID
 * becomes the id that nothing has, so bad input is a 422 whatever is wrong with the id.
 */
export const IdAfterInput = () =>
  Param('id', { transform: (value: string) => (isId(value) ? value.toLowerCase() : NIL) });

export function readableBodyOf({ body }: FastifyRequest): unknown {
  if (body instanceof Refusal) throw body;
  return body;
}

/** A parameter that holds the body, with `Dto` as that body's schema in OpenAPI. */
export const documented =
  (parameter: ParameterDecorator, Dto?: Type): ParameterDecorator =>
  (controller, method = '', index) => {
    parameter(controller, method, index);
    const handler = Object.getOwnPropertyDescriptor(controller, method);
    if (Dto && handler) ApiBody({ type: Dto })(controller, method, handler);
  };

const ReadableBody = createParamDecorator((_: unknown, context) =>
  readableBodyOf(context.switchToHttp().getRequest()),
);

/**
 * The parsed body, not yet checked: the service does that, and `Dto` is here only for OpenAPI. An
 * idempotent route reads `request.body` instead, as its replay is due even to an unreadable body.
 */
export const JsonBody = (Dto?: Type) => documented(ReadableBody(), Dto);
