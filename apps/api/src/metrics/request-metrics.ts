import { Injectable } from '@nestjs/common';
import { Histogram } from 'prom-client';
import { Metrics } from '#monitoring';

@Injectable()
export class RequestMetrics {
  private readonly durations: Histogram;

  constructor({ registry }: Metrics) {
    this.durations = new Histogram({
      name: 'sendonce_http_request_duration_seconds',
      help: 'Requests and how long they took, by route pattern',
      labelNames: ['method', 'route', 'status'],
      buckets: [0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30],
      registers: [registry],
    });
  }

  /** Without a status the client hung up first, which nginx has taught operators to read as 499. */
  record(method: string, route: string | undefined, status: number | undefined, ms: number): void {
    this.durations.observe(
      { method, route: route ?? 'unmatched', status: status ?? 499 },
      ms / 1000,
    );
  }
}
