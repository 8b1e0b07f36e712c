// Prints the columns that the entities declare. A script, as TypeORM finds entities in dist/ by glob.
import { Settings } from '#platform/config';
import { openDatabase } from '#platform/database';

const { source } = await openDatabase(new Settings());
const columns = source.entityMetadatas.flatMap(({ tableName, columns }) =>
  columns.map((column) => ({
    table: tableName,
    column: column.databaseName,
    type: source.driver.normalizeType(column) + (column.isArray ? '[]' : ''),
    nullable: column.isNullable,
  })),
);
console.log(JSON.stringify(columns));
await source.destroy();
