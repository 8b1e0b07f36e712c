import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const LEFTOVER_GRACE_MS = 30_000;

/** Process ids are reused, so a process is known by its start time too. Undefined once it has ended. */
function startTimeOf(pid: number): string | undefined {
  try {
    if (process.platform !== 'linux') {
      const env = { ...process.env, LC_ALL: 'C', TZ: 'UTC' };
      return execFileSync('ps', ['-o', 'lstart=', '-p', String(pid)], { encoding: 'utf8', env });
    }
    // After the name in brackets come the state and, 19 fields on, the clock ticks from boot to its start.
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
      .replace(/^.*\) /s, '')
      .split(' ');
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    return fields[0] === 'Z' ? undefined : `${boot} ${String(fields[19])}`;
  } catch {
    return undefined;
  }
}

/** Includes the file's own path, so that the file in a copied folder names no running process. */
const recordOf = (file: string, pid: number, startTime = '') =>
  [pid, startTime, realpathSync(file)].join('\n');

export function writePidFile(file: string, pid: number): void {
  // The file must exist before its real path can be read.
  writeFileSync(file, '');
  writeFileSync(file, recordOf(file, pid, startTimeOf(pid)));
}

/** The process that the file names, if that very process is still running. */
export function runningPid(file: string): number | undefined {
  try {
    const record = readFileSync(file, 'utf8');
    const pid = parseInt(record);
    const startTime = startTimeOf(pid);
    return startTime !== undefined && record === recordOf(file, pid, startTime) ? pid : undefined;
  } catch (error) {
    if (existsSync(file)) throw error;
    return undefined;
  }
}

/** A launcher that was killed may have left this process running, or still shutting down. */
export async function stopLeftover(file: string, signal: NodeJS.Signals): Promise<void> {
  const deadline = Date.now() + LEFTOVER_GRACE_MS;
  for (let pid = runningPid(file); pid !== undefined; pid = runningPid(file)) {
    try {
      process.kill(pid, Date.now() < deadline ? signal : 'SIGKILL');
      process.kill(pid, 'SIGCONT');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
    await sleep(100);
  }
}
