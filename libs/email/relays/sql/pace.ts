import type { Sql } from '#platform/database';
import { FORGET_MS, type Lesson } from '../learned-rate.js';

/** A relay's pace, as all workers share it. */
export interface Pace extends Lesson {
  lessonAgeMs: number;
  /** Until the last booked send may start. */
  waitMs: number;
}

const msBetween = (from: string, to: string) =>
  `1000 * extract(epoch FROM ${to} - ${from})::float8`;

const PACE = `
  learned_rate AS rate, is_confirmed AS "isConfirmed",
  ${msBetween('learned_at', 'clock_timestamp()')} AS "lessonAgeMs",
  ${msBetween('clock_timestamp()', 'starts_at')} AS "waitMs"`;

/**
 * Books the relay's next free moment. The gap follows the larger of two neighbouring sends, so that
 * neither shares its second with too many others.
 */
export async function reserveSlot(sql: Sql, relay: string, recipients: number, perSecond: number) {
  const [pace] = await sql.query<Pace>(
    `INSERT INTO relay_paces AS last (relay, recipients) VALUES ($1, $2)
     ON CONFLICT (relay) DO UPDATE SET recipients = $2, starts_at = greatest(clock_timestamp(),
       last.starts_at + make_interval(secs => greatest(last.recipients, $2) / $3::float8))
     RETURNING ${PACE}`,
    [relay, recipients, perSecond],
  );
  return pace as Pace;
}

// Each worker's guess is what it got through itself, so those of one moment add up. A later guess
// comes from a worker that had not heard of the limit yet, and changes nothing.
const IS_UNKNOWN = `last.learned_rate = 0 OR last.learned_at < now() - interval '${FORGET_MS} ms'`;
const IS_FRESH_GUESS = `NOT last.is_confirmed AND last.learned_at > now() - interval '1 second'`;

export async function shareLesson(sql: Sql, relay: string, { rate, isConfirmed }: Lesson) {
  const [pace] = await sql.query<Pace>(
    `INSERT INTO relay_paces AS last (relay, learned_rate, is_confirmed) VALUES ($1, $2, $3)
     ON CONFLICT (relay) DO UPDATE SET
       learned_rate = CASE WHEN $3 OR ${IS_UNKNOWN} THEN $2
         WHEN ${IS_FRESH_GUESS} THEN last.learned_rate + $2 ELSE last.learned_rate END,
       is_confirmed = CASE WHEN $3 OR ${IS_UNKNOWN} THEN $3 ELSE last.is_confirmed END,
       learned_at = CASE WHEN $3 OR ${IS_UNKNOWN} THEN now() ELSE last.learned_at END
     RETURNING ${PACE}`,
    [relay, rate, isConfirmed],
  );
  return pace as Pace;
}
