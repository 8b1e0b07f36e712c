import type { Sql } from '#platform/database';
import { TEST_PREFIX } from '../test-channels.js';

/** A test channel has no switch of its own: it stops with its live one. */
export const isPausedSql = (channelSql: string) =>
  `EXISTS (SELECT FROM paused_channels WHERE channel = replace(${channelSql}, '${TEST_PREFIX}', ''))`;

/** The switch lives in Postgres and is checked by each claim and mark, so losing Redis cannot undo it. */
export async function setPaused(sql: Sql, channel: string, paused: boolean): Promise<void> {
  await sql.query(
    paused
      ? `INSERT INTO paused_channels SELECT $1 WHERE commit_durably(10000) ON CONFLICT DO NOTHING`
      : `DELETE FROM paused_channels WHERE channel = $1 AND commit_durably(10000)`,
    [channel],
  );
}

export async function isPaused(sql: Sql, channel: string): Promise<boolean> {
  return (await sql.query(`SELECT 1 WHERE ${isPausedSql('$1')}`, [channel])).length > 0;
}
