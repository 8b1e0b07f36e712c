import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';
import { Equals, IsEmpty, IsIn, IsObject, IsOptional, IsString, MaxLength } from 'class-validator';

const REGIONS = ['us-east-1', 'eu-west-1', 'sa-east-1', 'ap-northeast-1'];

const unsupported = (why: string) => ({ message: `$property is not supported: ${why}` });
const NO_TRACKING = unsupported('opens and clicks are not tracked');

export class CapabilitiesDto {
  @IsOptional()
  @Equals('enabled', { message: 'sending other than "enabled" is not supported' })
  sending?: string;

  @IsOptional()
  @Equals('disabled', unsupported('there is no inbound mail'))
  receiving?: string;
}

/** Each of Resend's options is taken only with the value that describes what happens here anyway. */
export class UpdateDomainDto {
  @ApiPropertyOptional({ enum: [false] })
  @IsOptional()
  @Equals(false, NO_TRACKING)
  open_tracking?: boolean;

  @ApiPropertyOptional({ enum: [false] })
  @IsOptional()
  @Equals(false, NO_TRACKING)
  click_tracking?: boolean;

  @IsEmpty(NO_TRACKING)
  tracking_subdomain?: string;

  @ApiPropertyOptional({ enum: ['opportunistic'] })
  @IsOptional()
  @Equals('opportunistic', {
    message:
      'tls other than "opportunistic" is not supported: the relay decides how mail travels on',
  })
  tls?: string;

  @ApiPropertyOptional({ example: { sending: 'enabled', receiving: 'disabled' } })
  @IsOptional()
  @IsObject()
  capabilities?: object;
}

export class CreateDomainDto extends UpdateDomainDto {
  @ApiProperty({ example: 'example.com' })
  @IsString()
  @MaxLength(253)
  name!: string;

  @ApiPropertyOptional({
    enum: REGIONS,
    description: 'A label only: mail leaves through the relay.',
  })
  @IsOptional()
  @IsIn(REGIONS)
  region?: string;

  @IsEmpty(unsupported('the return path is the from address, or one at BOUNCE_DOMAIN'))
  custom_return_path?: string;
}

export class VerifyDomainDto {
  @IsEmpty(unsupported('the DKIM record is the only one'))
  scope?: unknown;
}
