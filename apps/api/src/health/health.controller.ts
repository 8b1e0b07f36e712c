import { Controller, Get, Res } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { Health } from '#monitoring';
import { ApiLike } from '../http/api-docs.js';
import { Route } from '../http/route.js';

@ApiTags('Operations')
@Controller('health')
export class HealthController {
  constructor(private readonly health: Health) {}

  @Get()
  @Route({ access: 'public' })
  @ApiOperation({ summary: '200 when requests can be taken, which needs Postgres but not Redis' })
  @ApiLike({ status: 'ok', postgres: 'up', redis: 'up' })
  @ApiLike({ status: 'unavailable', postgres: 'down', redis: 'up' }, 503)
  async check(@Res({ passthrough: true }) reply: FastifyReply) {
    const report = await this.health.check();
    if (report.status !== 'ok') reply.status(503).header('retry-after', 1);
    return report;
  }
}
