import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { IsOptional, IsString } from 'class-validator';
import { invalid, type Refusal } from '#platform/errors';
import { validated } from '#platform/validation';
import { checkAddress, type Fault } from './check-address.js';
import type { PostalAddress, RawAddress } from './postal-address.js';

/** Only the types are checked here: which parts an address needs depends on its country. */
export class AddressDto implements RawAddress {
  @ApiPropertyOptional({
    type: String,
    description: 'Required unless there is a `company`.',
    example: 'Ann Lee',
  })
  @IsOptional()
  @IsString()
  name?: string | null;

  @ApiPropertyOptional({ type: String, nullable: true })
  @IsOptional()
  @IsString()
  company?: string | null;

  @ApiProperty({ type: String, example: '1 Main St' })
  @IsOptional()
  @IsString()
  addressLine1?: string | null;

  @ApiPropertyOptional({ type: String, nullable: true })
  @IsOptional()
  @IsString()
  addressLine2?: string | null;

  @ApiProperty({ type: String, example: 'Norwich' })
  @IsOptional()
  @IsString()
  city?: string | null;

  @ApiPropertyOptional({
    type: String,
    nullable: true,
    description: 'A code or a name. Required in the US.',
    example: 'VT',
  })
  @IsOptional()
  @IsString()
  state?: string | null;

  @ApiProperty({ type: String, example: '05055' })
  @IsOptional()
  @IsString()
  postalCode?: string | null;

  @ApiPropertyOptional({ type: String, description: 'A code or a name.', default: 'US' })
  @IsOptional()
  @IsString()
  country?: string | null;
}

export function refusalOf({ field, message }: Fault, path = ''): Refusal {
  const prefix = path && `${path}.`;
  return invalid(prefix + field, prefix + message);
}

/** Normalises one address from a request, or refuses it. `path` is where it sits in the body. */
export function readAddress(input: unknown, path = ''): PostalAddress {
  const checked = checkAddress(validated(AddressDto, input, path));
  if ('message' in checked) throw refusalOf(checked, path);
  return checked.address;
}
