import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';

/** A digest of the SQL that each named migration of a built checkout runs. Spacing is ignored. */
export async function migrationDigests(root, names) {
  const libs = join(root, 'dist/libs');
  const migrations = {};
  for (const path of readdirSync(libs, { recursive: true })) {
    if (/\/migrations\/[^/]+\.js$/.test(path)) {
      Object.assign(migrations, await import(join(libs, path)));
    }
  }
  const digests = {};
  for (const name of names.filter((name) => name in migrations)) {
    const hash = createHash('sha256');
    await new migrations[name]().up({ query: (sql) => hash.update(sql.replace(/\s+/g, ' ')) });
    digests[name] = hash.digest('hex');
  }
  return digests;
}
