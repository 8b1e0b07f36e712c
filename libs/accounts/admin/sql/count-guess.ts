/**
 * Gives the source's wrong guesses in its window, this one included. A right guess adds 0 but takes
 * the same row lock, so it neither overtakes the wrong ones nor answers sooner.
 */
export const COUNT_GUESS = `
  WITH forgotten AS (
    DELETE FROM admin_guesses WHERE source IN (
      SELECT source FROM admin_guesses WHERE source <> $1 AND until < now() - interval '1 hour'
      FOR UPDATE SKIP LOCKED)
  )
  INSERT INTO admin_guesses AS seen VALUES ($1, $2, now() + $3 * interval '1 second')
  ON CONFLICT (source) DO UPDATE SET
    wrong = excluded.wrong + CASE WHEN seen.until > now() THEN seen.wrong ELSE 0 END,
    until = CASE WHEN seen.until > now() AND seen.wrong > 0 THEN seen.until ELSE excluded.until END
  RETURNING wrong`;
