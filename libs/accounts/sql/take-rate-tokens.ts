import type { Sql } from '#platform/database';

const AVAILABLE = `least($2, bucket.tokens
  + $2 * greatest(0, extract(epoch FROM excluded.filled_at - bucket.filled_at)))`;
const GRANTED = `least($3, floor(${AVAILABLE}))`;

/** A bucket that holds one second of requests and refills evenly. Gives how many were granted. */
export async function takeRateTokens(sql: Sql, accountId: string, limit: number, wanted: number) {
  const [bucket] = await sql.query<{ granted: number }>(
    `INSERT INTO rate_buckets AS bucket (account_id, tokens, granted, filled_at)
     VALUES ($1, $2::integer - least($2, $3::integer), least($2, $3), clock_timestamp())
     ON CONFLICT (account_id) DO UPDATE SET
       tokens = ${AVAILABLE} - ${GRANTED}, granted = ${GRANTED},
       filled_at = greatest(excluded.filled_at, bucket.filled_at)
     RETURNING granted`,
    [accountId, limit, wanted],
  );
  return bucket?.granted ?? 0;
}
