import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';

/** The files that a process has open in a folder, with or without a name there. */
export function filesOpenIn(folder, pid) {
  const real = realpathSync(folder);
  return openFilesOf(pid).filter((path) => path.includes(real));
}

function openFilesOf(pid) {
  if (!existsSync('/proc')) {
    return execFileSync('lsof', ['-Fn', '-p', String(pid)], { encoding: 'utf8' }).split('\n');
  }
  return readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      // It was closed since the listing.
      return [];
    }
  });
}

/** Every process but those that have ended, with its memory in megabytes and its processor time. */
export function processes() {
  const { stdout } = spawnSync('ps', ['-A', '-o', 'pid=,ppid=,rss=,time=,state='], {
    encoding: 'utf8',
  });
  return stdout
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , , , state]) => !state.startsWith('Z'))
    .map(([pid, parent, kilobytes, time]) => ({
      pid: Number(pid),
      parent: Number(parent),
      megabytes: kilobytes / 1024,
      seconds: time.split(':').reduce((sum, part) => sum * 60 + Number(part), 0),
    }));
}
