import { Module } from '@nestjs/common';
import { Metrics, Overview } from '#monitoring';
import { MetricsController } from './metrics.controller.js';
import { RequestMetrics } from './request-metrics.js';

@Module({ controllers: [MetricsController], providers: [Metrics, Overview, RequestMetrics] })
export class MetricsApiModule {}
