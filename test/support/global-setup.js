import { execFileSync } from 'node:child_process';
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export default async function setUp({ rootDir }) {
  execFileSync(process.execPath, ['scripts/build.js', '--if-stale'], { cwd: rootDir });
  // The launcher comes from dist/, so it can be imported only after the build.
  const { startPostgres } = await import('./servers.js');
  const { findOrInstall, REDIS } = await import('../../dist/apps/cli/src/launcher/index.js');
  // Installing it could take longer than a test is given.
  await findOrInstall(REDIS);

  const folder = mkdtempSync(join(tmpdir(), 'sendonce-tests-'));
  // Some tests run a program as another user, in a folder below this one.
  chmodSync(folder, 0o711);
  process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));

  const settings = { fsync: 'off', max_connections: '400' };
  globalThis.sharedPostgres = await startPostgres(join(folder, 'postgres'), settings);
  process.env.TEST_POSTGRES_URL = globalThis.sharedPostgres.url;
  process.env.TEST_FOLDER = folder;
}
