import { spawnSync } from 'node:child_process';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { Child } from './child.js';
import { isRoot } from './user.js';

export type Packages = Record<'conda' | 'brew' | 'apt', string>;

/** Where conda installs. Root's is in /var/cache, as the user that runs Postgres cannot enter /root. */
export function condaRoot(): string {
  const usual = isRoot() ? '/var/cache' : join(homedir(), '.cache');
  return resolve(process.env.XDG_CACHE_HOME || usual, 'sendonce');
}

export const findOnPath = (file: string) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, file))
    .filter((path) => existsSync(path));

/** Tries each installer on the machine that needs no prompt, until `find` gives a path. */
export async function install(
  wanted: string,
  packages: Packages,
  find: () => string | undefined,
): Promise<string> {
  // Another process may have installed it while this one waited for the lock.
  let path = find();
  for (const installer of [installWithConda, installWithHomebrew, installWithApt]) {
    if (path) break;
    await installer(packages);
    path = find();
  }
  if (path) return path;
  const command =
    process.platform === 'darwin'
      ? `brew install ${packages.brew}`
      : `sudo apt-get install ${packages.apt}`;
  throw new Error(`${wanted} is needed. Install it, then try again: ${command}`);
}

async function installWithConda({ conda: name }: Packages): Promise<void> {
  // A shell that has conda as a function names the program in one of these variables.
  const named = [process.env.MAMBA_EXE, process.env.CONDA_EXE].filter((path) => path !== undefined);
  const [conda] = [...['micromamba', 'mamba', 'conda'].flatMap(findOnPath), ...named];
  if (!conda) return;
  const prefix = join(condaRoot(), name.replace('=', '-'));
  rmSync(prefix, { recursive: true, force: true });
  const source = ['--override-channels', '--channel', 'conda-forge'];
  if (await run(conda, 'create', '--yes', '--quiet', '--prefix', prefix, ...source, name)) {
    writeFileSync(join(prefix, '.installed'), '');
  }
}

async function installWithHomebrew({ brew: name }: Packages): Promise<void> {
  if (findOnPath('brew').length > 0 && !isRoot()) await run('brew', 'install', name);
}

async function installWithApt({ apt: name }: Packages): Promise<void> {
  if (findOnPath('apt-get').length === 0) return;
  if (!isRoot() && spawnSync('sudo', ['-n', 'true'], { env: process.env }).status !== 0) return;
  const apt = (...args: string[]) =>
    isRoot()
      ? run('apt-get', '-qq', ...args)
      : run('sudo', '-n', 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq', ...args);
  await apt('update');
  await apt('install', '--yes', '--no-install-recommends', name);
}

async function run(command: string, ...args: string[]): Promise<boolean> {
  console.error(`Running: ${[command, ...args].join(' ')}`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  const child = new Child(command, args, { env, stdio: ['ignore', 2, 2] });
  await child.ended;
  return child.process.exitCode === 0;
}
