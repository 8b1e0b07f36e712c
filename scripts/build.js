// Compiles apps/ and libs/ into dist/. With --if-stale, only when a source file has changed.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const STAMP = 'dist/.built';

const sources = ['apps', 'libs']
  .flatMap((top) => readdirSync(top, { recursive: true }).map((path) => join(top, path)))
  .filter((path) => !path.endsWith('.spec.ts') && statSync(path).isFile());

const hash = createHash('sha256');
for (const path of ['.swcrc', 'nest-cli.json', ...sources.sort()]) {
  hash.update(path).update(readFileSync(path));
}
const digest = hash.digest('hex');
const isFresh = existsSync(STAMP) && readFileSync(STAMP, 'utf8') === digest;

if (!isFresh || !process.argv.includes('--if-stale')) {
  // Standard output is left to the caller: "npm pack" prints the file's name there.
  const { status, error } = spawnSync('node_modules/.bin/nest', ['build'], { stdio: [0, 2, 2] });
  if (error) console.error('The compiler is missing: run "npm ci" first.');
  if (status !== 0) process.exit(1);
  writeFileSync(STAMP, digest);
}
