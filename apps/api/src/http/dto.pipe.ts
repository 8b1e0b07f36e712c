import type { ArgumentMetadata, PipeTransform } from '@nestjs/common';
import { Refusal } from '#platform/errors';
import { validated } from '#platform/validation';

/** Checks `@Body()` and `@Query()` against the DTO class that the parameter is typed with. */
export class DtoPipe implements PipeTransform {
  transform(value: unknown, { type, data, metatype }: ArgumentMetadata): unknown {
    if (type !== 'body' && type !== 'query') return value;
    if (value instanceof Refusal) throw value;
    const isDto = data === undefined && metatype && metatype !== Object && metatype !== Array;
    return isDto ? validated(metatype as new () => object, value ?? {}) : value;
  }
}
