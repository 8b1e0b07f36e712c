import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { condaRoot, install, findOnPath, type Packages } from './install.js';
import { acquireLock } from './lock.js';
import type { User } from './user.js';

interface Program {
  name: string;
  files: string[];
  minVersion: number;
  /** Where to look besides the PATH: in the bin/ of each subfolder of these. */
  installRoots: string[];
  packages(major?: number): Packages;
}

interface Requirements {
  /** The major version that wrote the data, as no other can read it. */
  major?: number;
  user?: User;
}

const HOMEBREW = ['/opt/homebrew/opt', '/usr/local/opt', '/root/linuxbrew/.linuxbrew/opt'];
const INSTALL_WAIT_MS = 20 * 60_000;

export const POSTGRES: Program = {
  name: 'Postgres',
  files: ['postgres'],
  minVersion: 14,
  installRoots: ['/usr/lib/postgresql', '/usr', '/Applications/Postgres.app/Contents/Versions'],
  packages: (major) => ({
    conda: major ? `postgresql=${major}` : 'postgresql',
    brew: `postgresql@${major ?? 17}`,
    apt: major ? `postgresql-${major}` : 'postgresql',
  }),
};

export const REDIS: Program = {
  name: 'Redis',
  files: ['redis-server', 'valkey-server'],
  minVersion: 6.2,
  installRoots: [],
  packages: () => ({ conda: 'redis-server', brew: 'redis', apt: 'redis-server' }),
};

/** The path of a suitable version, installed first if the machine has none. */
export async function findOrInstall(
  program: Program,
  requirements: Requirements = {},
): Promise<string> {
  const present = find(program, requirements);
  if (present) return present;

  const wanted = `${program.name} ${requirements.major ?? `${program.minVersion} or later`}`;
  console.error(`${wanted} is not on this machine.`);
  const release = await acquireLock(join(condaRoot(), '.lock'), INSTALL_WAIT_MS);
  if (!release) throw new Error(`Another process is still installing into ${condaRoot()}`);
  try {
    return await install(wanted, program.packages(requirements.major), () =>
      find(program, requirements),
    );
  } finally {
    release();
  }
}

function find(
  { files, installRoots, minVersion }: Program,
  { major, user }: Requirements,
): string | undefined {
  const bins = [...installRoots, ...HOMEBREW, condaRoot()].flatMap(binsUnder);
  return files
    .flatMap((file) => [...findOnPath(file), ...bins.map((bin) => join(bin, file))])
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path))
    .find((path) => {
      const version = versionOf(path, user);
      return major ? Math.floor(version) === major : version >= minVersion;
    });
}

/** Newest first. A conda prefix counts only once its install has finished. */
function binsUnder(root: string): string[] {
  if (!existsSync(root)) return [];
  return readdirSync(root)
    .filter((name) => root !== condaRoot() || existsSync(join(root, name, '.installed')))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => join(root, name, 'bin'));
}

/** NaN for a program that this user cannot run. */
function versionOf(path: string, user?: User): number {
  const { error, stdout } = spawnSync(path, ['--version'], { ...user, cwd: '/', encoding: 'utf8' });
  return error ? NaN : Number(/\d+(\.\d+)?/.exec(stdout)?.[0]);
}
