import { spawnSync } from 'node:child_process';

export function fail(message) {
  console.error(`sendonce: ${message}`);
  process.exit(1);
}

/** Runs a program, and says how it failed, if it did. */
export function failureOf(program, args) {
  // All output goes to standard error, because "npm pack" prints the file's name on standard output.
  const { error, signal, status } = spawnSync(program, args, { stdio: [0, 2, 2] });
  const command = `"${program} ${args[0]}"`;
  if (error) return error.code === 'ENOENT' ? `${program} was not found` : error.message;
  if (signal) return `${command} was killed by ${signal}`;
  return status === 0 ? undefined : `${command} ended with exit code ${status}`;
}
