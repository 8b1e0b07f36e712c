import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/index.js';
import { startReceiver } from '../support/receiver.js';
import { runOnce } from '../support/servers.js';

export const FIXTURES = join(ROOT, 'test/upgrade/releases');
export const PUBLIC_URL = 'https://mail.example.test';

export const releases = () => readdirSync(FIXTURES);

const read = (release, name) => readFileSync(join(FIXTURES, release, name), 'utf8');

/** What the release was asked and what it answered, with the times as they were then. */
export const recordedBy = (release) => JSON.parse(read(release, 'recorded.json'));

/** Moves every time in `text`: timestamps, and the milliseconds that hand-overs keep in JSON. */
function shiftTimes(text, seconds) {
  return text
    .replace(/(\d{4}-\d\d-\d\d)([T ])(\d\d:\d\d:\d\d)/g, (_, day, separator, time) =>
      new Date(Date.parse(`${day}T${time}Z`) + seconds * 1000)
        .toISOString()
        .slice(0, 19)
        .replace('T', separator),
    )
    .replace(/(?<="(?:at|\w+At)": )\d{13}\b/g, (ms) => Number(ms) + seconds * 1000);
}

/**
 * Replaces the database of a stack that runs no app with the one that `release` wrote, migrates it
 * and starts an API. Its times are moved as if it had just been written, because keys expire and
 * retries give up. `moreSql` runs on the release's own schema.
 */
export async function upgradeFrom(release, stack, moreSql = '') {
  const receiver = await startReceiver(stack);
  const age = Math.floor((Date.now() - recordedBy(release).writtenAt) / 1000);
  const load = (name) =>
    shiftTimes(read(release, name), age)
      .replaceAll('<print folder>', stack.printFolder)
      .replaceAll('<webhook endpoint>', receiver.url);
  const recorded = JSON.parse(load('recorded.json'));

  await runOnce(stack.databaseUrl, 'DROP SCHEMA public CASCADE; CREATE SCHEMA public');
  await runOnce(stack.databaseUrl, load('database.sql'));
  if (moreSql) await runOnce(stack.databaseUrl, moreSql);
  const identityFolder = join(stack.printFolder, '.staging/identity');
  mkdirSync(identityFolder, { recursive: true });
  writeFileSync(join(identityFolder, 'id'), recorded.printFolderIdentity);

  const { code, stderr } = await stack.cli('migrate');
  if (code !== 0) throw new Error(`Migrating from ${release} failed: ${stderr}`);
  Object.assign(stack.env, { PUBLIC_URL, ALLOW_PRIVATE_URLS: 'true' });
  await stack.addApi({ SMTP_INGRESS_PORT: '0' });
  return { recorded, receiver, account: stack.client(recorded.apiKey) };
}
