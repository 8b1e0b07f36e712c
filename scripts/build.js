// Compiles apps/ and libs/ into dist/. With --if-stale, only when a source file has changed.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fail, failureOf } from './failure.js';

const COMPILER = 'node_modules/.bin/nest';
const DIGEST_FILE = 'dist/.built';

const sources = ['apps', 'libs']
  .flatMap((top) => readdirSync(top, { recursive: true }).map((path) => join(top, path)))
  .filter((path) => !path.endsWith('.spec.ts') && statSync(path).isFile());

const hash = createHash('sha256');
for (const path of ['.swcrc', 'nest-cli.json', ...sources.sort()]) {
  hash.update(path).update(readFileSync(path));
}
const digest = hash.digest('hex');
const isFresh = existsSync(DIGEST_FILE) && readFileSync(DIGEST_FILE, 'utf8') === digest;

if (!isFresh || !process.argv.includes('--if-stale')) {
  if (!existsSync(COMPILER)) fail('The compiler is missing: run "npm ci" first.');
  const failure = failureOf(COMPILER, ['build']);
  if (failure) fail(`Cannot compile: ${failure}.`);
  writeFileSync(DIGEST_FILE, digest);
}
