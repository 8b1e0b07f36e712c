import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { IsObject, IsOptional, IsString } from 'class-validator';
import { AddressDto } from '#paper/recipients';

export class ErasureDto {
  @ApiPropertyOptional({ type: String, example: 'ann@example.com' })
  @IsOptional()
  @IsString()
  email?: string | null;

  @ApiPropertyOptional({ type: AddressDto, description: 'A name and a postal address' })
  @IsOptional()
  @IsObject()
  recipient?: object | null;
}

const Count = (description: string) => ApiProperty({ type: 'integer', description });

export class ErasureReport {
  @Count('Emails that named the person') emails = 0;
  @Count('Of those, how many other people still wait for. Their content goes once they finish')
  emailsFinishing = 0;
  @Count('Letters to the person, or with their email address in a field') letters = 0;
  @Count('Emails and letters that will now not go to the person') stopped = 0;
  @Count('Recipients deleted from lists, or relieved of a field') recipients = 0;
  @Count('Rejected import rows deleted') rejectedRows = 0;
  @Count('Idempotency keys that hold the address and are kept, so that a retry sends nothing')
  keysKept = 0;
}
