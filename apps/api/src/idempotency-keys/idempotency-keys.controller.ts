import { Controller, Get, Query } from '@nestjs/common';
import { ApiOperation, ApiQuery, ApiTags } from '@nestjs/swagger';
import { findKeyUses } from '#idempotency';
import { Database } from '#platform/database';
import { ApiLike, EXAMPLE_ID, EXAMPLE_TIME } from '../http/api-docs.js';
import { AccountId, EmailAccountId } from '../http/route.js';

const isOfEmail = ({ route }: { route: string }) => route.startsWith('POST /emails');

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
  @ApiQuery({ name: 'key', type: String })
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
  async find(
    @AccountId() accountId: string,
    @EmailAccountId() emailAccountId: string,
    @Query() query: unknown,
  ) {
    const uses = await findKeyUses(this.db, accountId, query);
    if (emailAccountId === accountId) return { data: uses };
    const emailUses = await findKeyUses(this.db, emailAccountId, query);
    return { data: [...uses.filter((use) => !isOfEmail(use)), ...emailUses.filter(isOfEmail)] };
  }
}
