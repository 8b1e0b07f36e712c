import { spawnSync } from 'node:child_process';

export interface User {
  uid: number;
  gid: number;
}

export const isRoot = () => process.getuid?.() === 0;

/** The user to run Postgres as, since it refuses to run as root. Undefined when we are not root. */
export function unprivilegedUser(): User | undefined {
  if (!isRoot()) return undefined;
  if (process.platform !== 'linux') throw new Error('Postgres refuses root: run this without sudo');
  for (const name of ['postgres', 'nobody']) {
    const { stdout } = spawnSync('id', [name], { encoding: 'utf8', env: { LC_ALL: 'C' } });
    const [, uid, gid] = /^uid=(\d+).*? gid=(\d+)/.exec(stdout) ?? [];
    if (uid) return { uid: Number(uid), gid: Number(gid) };
  }
  throw new Error('Postgres refuses root, and there is no user "postgres" or "nobody" to run it');
}
