import { Allow, IsDefined, IsOptional, IsString, MaxLength } from 'class-validator';

export class SendEmailDto {
  @IsString() from!: string;
  @IsDefined() to!: unknown;
  @Allow() cc?: unknown;
  @Allow() bcc?: unknown;
  @Allow() reply_to?: unknown;
  @IsString() @MaxLength(2000) subject!: string;
  @IsOptional() @IsString() html?: string;
  @IsOptional() @IsString() text?: string;
}
