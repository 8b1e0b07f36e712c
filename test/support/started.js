import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { BIN, launch, run } from './app.js';
import { Client } from './client.js';
import { until } from './until.js';

/** Runs `sendonce start` and reads its banner, as a newcomer would. */
export async function runStart({
  command = [process.execPath, BIN, 'start'],
  env,
  timeout = 50_000,
  ...options
}) {
  const child = launch(command, { ...options, env: { PORT: '0', ...env } });
  try {
    await until(() => !child.running || /^curl .*\n/m.test(child.stdout), { timeout });
    if (!child.running) throw new Error(`It did not start:\n${child.stdout}${child.stderr}`);
  } catch (error) {
    await child.stop();
    throw error;
  }
  const line = (label) => new RegExp(`^ {2}${label} {2,}(.*)`, 'm').exec(child.stdout)[1];
  const [curl] = /^curl .*/m.exec(child.stdout);
  const dataDir = line('Data');
  return {
    child,
    dataDir,
    line,
    client: new Client(() => line('API'), line('API key')),
    curl,
    files: (folder, extension) =>
      readdirSync(join(dataDir, folder))
        .filter((name) => name.endsWith(extension) && !name.startsWith('.'))
        .map((name) => join(dataDir, folder, name)),
  };
}

/** Runs a command line as a shell does, and parses what it prints. */
export const paste = async (line) => JSON.parse((await run(['/bin/sh', '-c', line])).stdout);
