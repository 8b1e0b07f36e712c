import { join, resolve } from 'node:path';
import { startStack } from '../support/index.js';
import { describeBullBoard } from './bull-board.js';
import { describeErasure } from './erasure.js';
import { describeMetrics } from './metrics.js';
import { describeOpenApi } from './openapi.js';
import { describeRetention } from './retention.js';
import { describeRetrying } from './retrying.js';

let stack;
beforeAll(async () => {
  stack = await startStack({
    apis: 0,
    workers: 0,
    proxy: ['postgres', 'redis'],
    env: ({ folder }) => ({
      ALLOW_PRIVATE_URLS: 'true',
      FEEDBACK_PASSWORD: 'open',
      ROUTES_FILE: join(folder, 'routes'),
    }),
  });
  await Promise.all([
    stack.addApi({ NODE_OPTIONS: `--import "${resolve('test/support/note-routes.js')}"` }),
    stack.addWorker({ WORKER_PORT: '0' }),
  ]);
});
afterAll(() => stack?.stop());

describeOpenApi(() => stack);
describeMetrics(() => stack);
describeErasure(() => stack);
describeBullBoard(() => stack);
describeRetrying(() => stack);
describeRetention(() => stack);
