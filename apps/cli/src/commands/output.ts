export interface OutputOptions {
  json?: boolean;
}

type Cell = string | string[] | number | Date | null;

/** Names come from API clients, and must not be able to drive the operator's terminal. */
export const textOf = (cell: Cell) =>
  cell instanceof Date ? cell.toISOString() : String(cell ?? '-').replace(/\p{Cc}/gu, '?');

const headingOf = (field: string) => field.replace(/[A-Z]/g, ' $&').toUpperCase();

/** Prints one record or a list of them, as JSON or as a table. */
export function print(
  data: Record<string, Cell> | Record<string, Cell>[],
  { json }: OutputOptions,
): void {
  if (json) {
    console.log(JSON.stringify(data));
    return;
  }
  const records = [data].flat();
  if (!records[0]) {
    console.log('There are none.');
    return;
  }

  const headings = Object.keys(records[0]).map(headingOf);
  const rows = [headings, ...records.map((record) => Object.values(record).map(textOf))];
  const widths = headings.map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  for (const row of rows) {
    console.log(
      row
        .map((text, column) => text.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    );
  }
}
