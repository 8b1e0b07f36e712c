import type { Sql } from '#platform/database';

const PERIOD_SECONDS = 600;
const THIS_PERIOD = `floor(extract(epoch FROM now()) / ${PERIOD_SECONDS})::bigint`;

// The period that is partly over 24 hours old still counts, so that no 24 hours hold too many.
const LAST_DAY = `jsonb_each_text(usage.by_period) WHERE key::bigint >= ${THIS_PERIOD} - ${86_400 / PERIOD_SECONDS}`;
const USED = `(SELECT coalesce(sum(value::integer), 0) FROM ${LAST_DAY})`;
const roomIn = (limit: string) => `greatest(${limit} - ${USED}, 0)`;

const takeWithin = (limit: string) => `
  INSERT INTO relay_usage AS usage
  VALUES ($1, jsonb_build_object(${THIS_PERIOD}, least(${limit}, $3::integer)), least(${limit}, $3))
  ON CONFLICT (relay) DO UPDATE SET
    granted = least(${roomIn(limit)}, $3),
    by_period = (SELECT coalesce(jsonb_object_agg(key, value::integer), '{}') FROM ${LAST_DAY})
      || jsonb_build_object(${THIS_PERIOD},
        coalesce((usage.by_period ->> ${THIS_PERIOD}::text)::integer, 0) + least(${roomIn(limit)}, $3))
  RETURNING relay AS name, granted, ${THIS_PERIOD}::text AS period`;

// An account's count is a row of its own, named `RELAY ACCOUNT`. A relay's name has no space.
const OTHERS_HAVE_USED = `EXISTS (SELECT FROM relay_usage usage
  WHERE starts_with(relay, split_part($1, ' ', 1) || ' ') AND relay <> $1 AND ${USED} > 0)`;

export const TAKE = takeWithin('$2::integer');
// With no others, the relay's own count is the one to run out, so that the relay shows as used up.
export const TAKE_PART = takeWithin(
  `CASE WHEN $2::integer >= 10 AND ${OTHERS_HAVE_USED} THEN $2 - $2 / 10 ELSE ${2 ** 31 - 1} END`,
);

export const GIVE_BACK = `
  UPDATE relay_usage
  SET by_period = by_period || jsonb_build_object($2::text, (by_period ->> $2)::integer - $3)
  WHERE relay = $1 AND by_period ? $2`;

export const FIND_SPENT = `SELECT FROM relay_usage usage WHERE relay = $1 AND ${roomIn('$2')} = 0`;

/** How much of its limit each relay that has one has used. */
export const findDailyUse = (sql: Sql) =>
  sql.query<{ relay: string; used: number }>(
    `SELECT relay, ${USED} AS used FROM relay_usage usage WHERE relay NOT LIKE '% %'`,
  );
