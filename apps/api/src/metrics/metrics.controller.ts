import { Controller, Get, Header } from '@nestjs/common';
import { ApiOperation, ApiSecurity, ApiTags } from '@nestjs/swagger';
import { Registry } from 'prom-client';
import { Metrics } from '#monitoring';
import { ApiFile } from '../http/api-docs.js';

/** The admin guard covers this route. */
@ApiTags('Operations')
@Controller('metrics')
export class MetricsController {
  constructor(private readonly metrics: Metrics) {}

  @Get()
  @Header('content-type', Registry.PROMETHEUS_CONTENT_TYPE)
  @ApiSecurity('admin')
  @ApiOperation({ summary: 'Metrics for Prometheus' })
  @ApiFile('text/plain')
  scrape() {
    return this.metrics.scrape();
  }
}
