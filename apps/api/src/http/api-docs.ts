import { applyDecorators, type Type } from '@nestjs/common';
import {
  ApiExtraModels,
  ApiQuery,
  ApiResponse,
  getSchemaPath,
  type SchemaObject,
} from '@nestjs/swagger';
import { STATUS_CODES } from 'node:http';
import { PageQuery, type Page, type ResendList } from '#platform/paging';

// What a route answers, for OpenAPI. Each route has an @ApiOperation and one of these.

export const EXAMPLE_ID = '019b7c2e-6f10-7a3c-9d54-1f2e3d4c5b6a';
export const EXAMPLE_TIME = '2027-01-02T09:30:00.000Z';

const answer = (schema: SchemaObject, status: number) =>
  ApiResponse({ status, description: STATUS_CODES[status], schema });

/** One example cannot say which values may be null, so any may be but an id or a kind. */
export function schemaOf(example: unknown, name = ''): SchemaObject {
  if (example === null || example === undefined) return {};
  if (Array.isArray(example)) return { type: 'array', items: schemaOf(example[0]) };
  if (typeof example === 'object') {
    const fields = Object.entries(example).map(
      ([field, value]) => [field, schemaOf(value, field)] as const,
    );
    return { type: 'object', properties: Object.fromEntries(fields) };
  }
  return {
    type: Number.isInteger(example) ? 'integer' : typeof example,
    ...(example === EXAMPLE_TIME && { format: 'date-time' }),
    ...(!['', 'id', 'object'].includes(name) && typeof example === 'string' && { nullable: true }),
  };
}

/** JSON shaped like the example, for the few small answers that have no view. */
export const ApiLike = (example: object, status = 200) =>
  answer({ ...schemaOf(example), example }, status);

const optionalQuery = (name: string, type: 'string' | 'integer', description: string) =>
  ApiQuery({ name, required: false, schema: { type }, description });

/** A decorator that compiles only on a handler that returns `Answer`, or writes the reply itself. */
type Returning<Answer> = <
  Handler extends (...args: never[]) => Answer | Promise<Answer> | Promise<void>,
>(
  controller: object,
  method: string,
  descriptor: TypedPropertyDescriptor<Handler>,
) => void;

const refTo = (View: Type) => ({ $ref: getSchemaPath(View) });

const enveloped = (View: Type, properties: SchemaObject['properties'], status: number) =>
  applyDecorators(
    ApiExtraModels(View),
    answer({ type: 'object', required: ['data'], properties }, status),
  );

export const ApiView = <T>(View: Type<T>, status = 200): Returning<T> =>
  applyDecorators(
    ApiExtraModels(View),
    ApiResponse({ status, description: STATUS_CODES[status], schema: refTo(View) }),
  );

/** A page in Resend's format, and the query string that asks for it. */
export function ApiListOf<T>(View: Type<T>): Returning<ResendList<T>> {
  const properties = {
    object: { type: 'string', enum: ['list'] },
    has_more: { type: 'boolean' },
    data: { type: 'array', items: refTo(View) },
  };
  return applyDecorators(
    enveloped(View, properties, 200),
    optionalQuery(
      'limit',
      'integer',
      '1 to 100. If left out: 20, or all domains, keys or webhooks',
    ),
    optionalQuery('after', 'string', 'Items older than this id'),
    optionalQuery('before', 'string', 'Items newer than this id'),
  );
}

/** For a handler that answers with this view in only some cases, which its type cannot show. */
export const ApiDataUnchecked = (View: Type, status = 200) =>
  enveloped(View, { data: refTo(View) }, status);

export const ApiData: <T>(View: Type<T>, status?: number) => Returning<{ data: T }> =
  ApiDataUnchecked;

/** A page in the paper API's format, and the query string that asks for it. */
export function ApiPage<T>(View: Type<T>, Query: Type = PageQuery): Returning<Page<T>> {
  const data = { type: 'array', items: refTo(View) };
  return applyDecorators(
    enveloped(View, { data, nextCursor: { type: 'string', nullable: true } }, 200),
    ApiQuery({ type: Query }),
  );
}

export const ApiDeleted = () => ApiLike({ data: { id: EXAMPLE_ID, deleted: true } });

export const ApiFile = (type: string) =>
  ApiResponse({
    status: 200,
    description: 'The file',
    content: { [type]: { schema: { type: 'string', format: 'binary' } } },
  });
