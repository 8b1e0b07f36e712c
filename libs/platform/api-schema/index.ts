import { ApiProperty } from '@nestjs/swagger';

// Decorators for the fields of views. A view is a class that is both what a service returns and the
// OpenAPI schema of that answer. Swagger is slow to load, so what the CLI needs must not import this.

export const Uuid = () => ApiProperty({ format: 'uuid' });

export const Text = (example: string) => ApiProperty({ type: String, example });

/** The `object` field, by which an answer in Resend's format says what it is. */
export const Kind = (kind: string) => ApiProperty({ enum: [kind] });

// Decorator metadata gives no type for a union with null, so these name it.

export const TextOrNull = (description?: string) =>
  ApiProperty({ type: String, nullable: true, description });

export const TimeOrNull = (description?: string) =>
  ApiProperty({ type: Date, nullable: true, description });

/** The base of an answer in Resend's format that only names what was created or changed. */
export function referenceTo<Name extends string>(kind: Name) {
  class Reference {
    @Kind(kind) object!: Name;
    @Uuid() id!: string;
  }
  return Reference;
}
