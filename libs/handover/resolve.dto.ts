import { ApiProperty } from '@nestjs/swagger';
import { IsIn, IsInt, Max, Min } from 'class-validator';

const ACTIONS = ['resend', 'mark_sent'] as const;

export class RetryDto {
  @ApiProperty({
    description: 'The attempt shown on it. A stale one does nothing, so retrying is safe.',
  })
  @IsInt()
  @Min(0)
  @Max(2_000_000_000)
  attempt!: number;
}

export class ResolveDto extends RetryDto {
  @ApiProperty({ enum: ACTIONS })
  @IsIn(ACTIONS)
  action!: (typeof ACTIONS)[number];
}
