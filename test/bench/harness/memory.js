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
