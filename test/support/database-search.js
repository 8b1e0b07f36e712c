const COLUMNS = `
  SELECT table_name AS table, column_name AS column, data_type AS type
  FROM information_schema.columns WHERE table_schema = 'public' ORDER BY 1, 2`;

/** Every `table.column` in which some value matches the regular expression, ignoring case. */
export async function columnsHolding(stack, pattern) {
  const searches = (await stack.sql(COLUMNS)).map(({ table, column, type }) => {
    const text = type === 'bytea' ? `encode("${column}", 'escape')` : `"${column}"::text`;
    return `(SELECT '${table}.${column}' AS name FROM "${table}" WHERE ${text} ~* $1 LIMIT 1)`;
  });
  return (await stack.sql(searches.join(' UNION ALL '), [pattern])).map(({ name }) => name);
}

/** Every row of every table that matches the regular expression, as text. */
export async function rowsHolding(stack, pattern) {
  const tables = new Set((await stack.sql(COLUMNS)).map(({ table }) => table));
  const searches = [...tables].map(
    (table) => `SELECT t::text AS row FROM "${table}" t WHERE t::text ~* $1`,
  );
  return (await stack.sql(`${searches.join(' UNION ALL ')} ORDER BY 1`, [pattern])).map(
    ({ row }) => row,
  );
}
