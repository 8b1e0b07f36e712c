import { IsOptional, IsUUID, Matches } from 'class-validator';

const DEFAULT_LIMIT = 100;

export class PageQuery {
  /** Read by @nestjs/swagger. Its decorators would make every command load it, which is slow. */
  static _OPENAPI_METADATA_FACTORY = () => ({
    limit: { required: false, type: 'integer', minimum: 1, maximum: 1000, default: DEFAULT_LIMIT },
    cursor: { required: false, type: String, description: 'The `nextCursor` of the page before' },
  });

  @IsOptional()
  @Matches(/^([1-9]\d{0,2}|1000)$/, { message: 'limit must be a whole number from 1 to 1000' })
  limit?: string;

  @IsOptional()
  @IsUUID('loose', { message: 'cursor must be the nextCursor of an earlier page' })
  cursor?: string;
}

export interface Page<Row> {
  data: Row[];
  nextCursor: string | null;
}

/** A page of the paper API. `find` gives up to `take` rows that come after the id `cursor`. */
export async function pageOf<Row extends { id: string }>(
  query: PageQuery,
  find: (range: { cursor: string | undefined; take: number }) => Promise<Row[]>,
): Promise<Page<Row>> {
  const limit = Number(query.limit ?? DEFAULT_LIMIT);
  const rows = await find({ cursor: query.cursor, take: limit + 1 });
  const data = rows.slice(0, limit);
  return { data, nextCursor: rows.length > limit ? (data.at(-1)?.id ?? null) : null };
}
