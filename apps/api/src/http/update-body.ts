import { createParamDecorator, type Type } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { invalid } from '#platform/errors';
import { isId } from '#platform/ids';
import { isRecord } from '#platform/validation';
import { documented, readableBodyOf } from './route.js';

const WithoutRepeatedId = createParamDecorator((ownName: string, context) => {
  const request = context.switchToHttp().getRequest<FastifyRequest>();
  const body = readableBodyOf(request);
  if (!isRecord(body)) return body;
  const [inPath = ''] = Object.values(request.params as Record<string, string>);
  const { id, [ownName]: ownId, ...changes } = body;
  for (const [name, given] of Object.entries({ id, [ownName]: ownId })) {
    const agrees =
      given === inPath || (isId(given) && given.toLowerCase() === inPath.toLowerCase());
    if (!agrees && (given ?? '') !== '') {
      throw invalid(name, `${name} must be the same as the id in the path`);
    }
  }
  return changes;
});

/**
 * As `JsonBody`, for an update. Several of Resend's clients repeat the path's id in the body, as `id`
 * or under the resource's own name for it, such as `email_id`.
 */
export const UpdateBody = (Dto: Type, ownName: string) =>
  documented(WithoutRepeatedId(ownName), Dto);
