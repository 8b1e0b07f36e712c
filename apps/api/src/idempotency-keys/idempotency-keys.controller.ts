import { Controller, Get, Query } from '@nestjs/common';
import { ApiOperation, ApiProperty, ApiTags } from '@nestjs/swagger';
import { IsString, Length } from 'class-validator';
import { listKeyUses } from '#idempotency';
import { Database } from '#platform/database';
import { ApiLike, EXAMPLE_ID, EXAMPLE_TIME } from '../http/api-docs.js';
import { AccountId } from '../http/route.js';

class KeyQuery {
  @ApiProperty()
  @IsString()
  @Length(1, 256)
  key!: string;
}

@ApiTags('Idempotency keys')
@Controller('api/v1/idempotency-keys')
export class IdempotencyKeysController {
  constructor(private readonly db: Database) {}

  @Get()
  @ApiOperation({
    summary: 'Did my request succeed?',
    description:
      'An empty list is no proof, as the request may be in flight: retry with the same key.',
  })
  @ApiLike({
    data: [
      {
        route: 'POST /emails',
        resourceIds: [EXAMPLE_ID],
        createdAt: EXAMPLE_TIME,
        expiresAt: EXAMPLE_TIME,
      },
    ],
  })
  async find(@AccountId() accountId: string, @Query() { key }: KeyQuery) {
    return { data: await listKeyUses(this.db, accountId, key.trim()) };
  }
}
