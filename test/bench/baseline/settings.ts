const { env } = process;

/** Each can be changed from the environment of `npm run bench`. */
export const settings = {
  /** Mail jobs at once. */
  concurrency: Number(env.BASELINE_CONCURRENCY ?? 100),
  webhookConcurrency: Number(env.BASELINE_WEBHOOK_CONCURRENCY ?? 50),
  /** Postgres connections for each process. */
  pool: Number(env.BASELINE_POOL ?? 20),
  /** How Postgres compresses bodies: `lz4`, or its slower default, `pglz`. */
  compression: env.BASELINE_COMPRESSION ?? 'lz4',
};
