import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { IsIn, IsOptional, IsString, Matches, MaxLength } from 'class-validator';
import { MODES, type Mode, type Permission } from '#accounts';

export const PERMISSIONS = ['full_access', 'sending_access'];

export class RenameApiKeyDto {
  @ApiProperty({ example: 'production' })
  @IsString()
  @MaxLength(200)
  @Matches(/\S/, { message: 'name must not be blank' })
  name!: string;
}

export class CreateApiKeyDto extends RenameApiKeyDto {
  @ApiPropertyOptional({ enum: PERMISSIONS, default: 'full_access' })
  @IsOptional()
  @IsIn(PERMISSIONS)
  permission?: Permission | null;

  @ApiPropertyOptional({
    type: String,
    description: 'The one domain that a sending key may send from',
  })
  @IsOptional()
  @IsString()
  domain_id?: string | null;

  @ApiPropertyOptional({
    enum: MODES,
    description: "A test key's mail is never sent. Left out, the mode of the key that asks",
  })
  @IsOptional()
  @IsIn(MODES)
  mode?: Mode | null;
}
