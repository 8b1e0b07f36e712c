import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { condaHome, install, onPath, type Packages } from './install.js';
import { lock } from './lock.js';
import type { User } from './user.js';

interface Program {
  name: string;
  files: string[];
  oldest: number;
  /** Folders whose subfolders may have it in bin/, off the PATH. */
  homes: string[];
  packages(major?: number): Packages;
}

interface Needs {
  /** Only this major version will do, as it wrote the data. */
  major?: number;
  user?: User;
}

const HOMEBREW = ['/opt/homebrew/opt', '/usr/local/opt', '/home/linuxbrew/.linuxbrew/opt'];
const INSTALL_WAIT_MS = 20 * 60_000;

export const POSTGRES: Program = {
  name: 'Postgres',
  files: ['postgres'],
  oldest: 14,
  homes: ['/usr/lib/postgresql', '/usr', '/Applications/Postgres.app/Contents/Versions'],
  packages: (major) => ({
    conda: major ? `postgresql=${major}` : 'postgresql',
    brew: `postgresql@${major ?? 17}`,
    apt: major ? `postgresql-${major}` : 'postgresql',
  }),
};

export const REDIS: Program = {
  name: 'Redis',
  files: ['redis-server', 'valkey-server'],
  oldest: 6.2,
  homes: [],
  packages: () => ({ conda: 'redis-server', brew: 'redis', apt: 'redis-server' }),
};

/** The path of a version that will do, installed first if the machine has none. */
export async function locate(program: Program, needs: Needs = {}): Promise<string> {
  const present = find(program, needs);
  if (present) return present;

  const wanted = `${program.name} ${needs.major ?? `${program.oldest} or later`}`;
  console.error(`${wanted} is not on this machine.`);
  const release = await lock(join(condaHome(), '.lock'), INSTALL_WAIT_MS);
  if (!release) throw new Error(`Another process is still installing into ${condaHome()}`);
  try {
    return await install(wanted, program.packages(needs.major), () => find(program, needs));
  } finally {
    release();
  }
}

function find({ files, homes, oldest }: Program, { major, user }: Needs): string | undefined {
  const bins = [...homes, ...HOMEBREW, condaHome()].flatMap(binsUnder);
  return files
    .flatMap((file) => [...onPath(file), ...bins.map((bin) => join(bin, file))])
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path))
    .find((path) => {
      const version = versionOf(path, user);
      return major ? Math.floor(version) === major : version >= oldest;
    });
}

/** Newest first. A conda prefix counts only once its install has finished. */
function binsUnder(home: string): string[] {
  if (!existsSync(home)) return [];
  return readdirSync(home)
    .filter((name) => home !== condaHome() || existsSync(join(home, name, '.installed')))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => join(home, name, 'bin'));
}

/** NaN for a program that this user cannot run. */
function versionOf(path: string, user?: User): number {
  const { error, stdout } = spawnSync(path, ['--version'], { ...user, cwd: '/', encoding: 'utf8' });
  return error ? NaN : Number(/\d+(\.\d+)?/.exec(stdout)?.[0]);
}
