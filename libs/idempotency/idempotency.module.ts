import { Global, Module } from '@nestjs/common';
import { Gate } from './gate.js';
import { Idempotency } from './idempotency.js';
import { ReplayCounts } from './replay-counts.js';

@Global()
@Module({ providers: [Gate, Idempotency, ReplayCounts], exports: [Idempotency] })
export class IdempotencyModule {}
