/** The id of copy `n`. It sorts before any made today. */
export const ID = `('00000000000070008000' || lpad(to_hex(n), 12, '0'))::uuid`;

/** Copies the real row in `sample_TABLE`, so this stays true to whatever the product stores. */
export async function clone(rig, table, [first, last], changes) {
  const [{ columns }] = await rig.sql(
    `SELECT array_agg(column_name::text ORDER BY ordinal_position) AS columns
     FROM information_schema.columns WHERE table_name = $1 AND is_generated = 'NEVER'`,
    [table],
  );
  await rig.sql(
    `INSERT INTO ${table} (${columns.map((name) => `"${name}"`)})
     SELECT ${columns.map((name) => changes[name] ?? `sample."${name}"`)}
     FROM sample_${table} sample, generate_series(${first}, ${last}) n`,
  );
}
