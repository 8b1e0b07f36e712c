export const LAST_ID = 'ffffffff-ffff-ffff-ffff-ffffffffffff';
export const FIRST_RECIPIENT = 'lower(envelope_to[1]) COLLATE "C"';

/**
 * The ids of the newest emails whose `column` has this value. It is a range over the index: given
 * an equality, the planner may walk the whole table by id in search of a once common value.
 */
export const newestWith = (column: string, value: string, before: string, limit: string) => `
  SELECT id FROM emails WHERE ${column} >= ${value} AND ${column} <= ${value} AND id < ${before}
  ORDER BY ${column} DESC, id DESC LIMIT ${limit}`;
