import { createBullBoard } from '@bull-board/api';
import { FastifyAdapter } from '@bull-board/fastify';
import { Injectable } from '@nestjs/common';
import type { FastifyInstance } from 'fastify';
import { Jobs } from '#handover';
import { Database } from '#platform/database';
import { RedisLink } from '#platform/redis';
import { ChannelAdapter, refuse } from './channel-adapter.js';

const PATH = '/admin/queues';
/** The most that Bull Board's own settings offer. Each job names up to 100 rows, which are all read. */
const MAX_JOBS_PER_PAGE = 300;
const POLICY =
  "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; " +
  "base-uri 'self'; form-action 'self'; frame-ancestors 'none'";
const LOGIN_SCRIPT = '<script type="module" src="/admin/assets/login.js"></script>';
const REMOTE_FONTS = /<link href="https:[^>]*>/g;

@Injectable()
export class BullBoard {
  constructor(
    private readonly db: Database,
    private readonly jobs: Jobs,
    private readonly redis: RedisLink,
  ) {}

  async mount(server: FastifyInstance): Promise<void> {
    const serverAdapter = new FastifyAdapter().setBasePath(PATH);
    createBullBoard({
      serverAdapter,
      queues: this.jobs.queues.map(
        (queue) => new ChannelAdapter(queue.name, queue, this.db, this.redis),
      ),
      options: {
        uiConfig: { boardTitle: 'Sendonce', miscLinks: [{ text: 'Console', url: '/admin' }] },
      },
    });
    await server.register(async (board) => {
      board.addHook('onRequest', async ({ query }) => {
        if (Number((query as { jobsPerPage?: string }).jobsPerPage) > MAX_JOBS_PER_PAGE)
          await refuse(`A page holds at most ${MAX_JOBS_PER_PAGE} jobs`);
      });
      board.addHook('onSend', async (_, reply, payload) => {
        reply.header('content-security-policy', POLICY);
        const isPage = String(reply.getHeader('content-type')).startsWith('text/html');
        if (!isPage || typeof payload !== 'string') return payload;
        return payload.replace(REMOTE_FONTS, '').replace('<head>', `<head>${LOGIN_SCRIPT}`);
      });
      await board.register(serverAdapter.registerPlugin(), { prefix: PATH });
    });
  }
}
