import { readFile } from 'node:fs/promises';

// The process may have ended meanwhile.
const readProc = (path) => readFile(`/proc/${path}`, 'utf8').catch(() => '');

/**
 * One figure for the process and each child, as letters are set in those. Only on Linux: starting `ps`
 * several times a second would take a twentieth of the machine.
 */
export async function residentMegabytes(pid) {
  const children = (await readProc(`${pid}/task/${pid}/children`)).match(/\d+/g) ?? [];
  const statuses = await Promise.all([pid, ...children].map((each) => readProc(`${each}/status`)));
  return statuses.map((status) => Number(/VmRSS:\s+(\d+)/.exec(status)?.[1] ?? 0) / 1024);
}

/** Samples each process's resident memory until the function that it gives is called. */
export function watchMemory(processes, everyMs) {
  const samples = Object.fromEntries(Object.keys(processes).map((name) => [name, []]));
  const timer = setInterval(async () => {
    for (const name in processes) samples[name].push(await processes[name].megabytes());
  }, everyMs).unref();
  return () => {
    clearInterval(timer);
    return Object.entries(samples);
  };
}

export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Megabytes in the largest single process, and in a process with its renderers. */
export const peaksOf = (samples) => ({
  single: Math.max(...samples.flat()),
  together: Math.max(...samples.map(sum)),
});
