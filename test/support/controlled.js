import { execFileSync } from 'node:child_process';

/** The process and all its descendants. Postgres's are each in a group of their own. */
export function familyOf(pid) {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' });
  const rows = table.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  const family = [pid];
  for (const member of family) {
    family.push(...rows.filter(([, parent]) => parent === member).map(([child]) => child));
  }
  return family;
}

export function signalAll(pids, signal) {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  }
}

/** What a test can do to a process. A subclass gives `child` and `start()`. */
export class Controlled {
  #frozen = [];

  get pid() {
    return this.child.process.pid;
  }

  get running() {
    return this.child?.running ?? false;
  }

  freeze() {
    process.kill(this.pid, 'SIGSTOP');
    this.#frozen = familyOf(this.pid);
    signalAll(this.#frozen, 'SIGSTOP');
  }

  thaw() {
    signalAll(this.#frozen.splice(0), 'SIGCONT');
  }

  /** SIGKILL, as in a crash. */
  async kill() {
    if (!this.running) return;
    this.freeze();
    signalAll(this.#frozen.splice(0), 'SIGKILL');
    await this.child.ended;
  }

  /** Asks it to finish, and says how it ended, such as "exit code 0". */
  async stop() {
    this.thaw();
    await this.child?.stop();
    return this.child?.ended;
  }

  /** Kills it if it is running, and starts it again on the same port. */
  async restart(...args) {
    await this.kill();
    return this.start(...args);
  }
}

/** The command lines of those that have not ended. A zombie has. */
export function stillRunning(pids) {
  const table = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,stat=,args='], { encoding: 'utf8' });
  return table
    .split('\n')
    .map((line) => /^\s*(\d+) +([^Z ]\S*) +(.*)/.exec(line))
    .filter((row) => row && pids.includes(Number(row[1])))
    .map((row) => row[3]);
}
