/** A relay may take ten minutes to answer, and exiting before it does would leave that email unknown. */
export const STOP_LIMIT_MS = 11 * 60_000;

/** Ctrl-C under npm arrives twice at once: from the terminal, and passed on by npm. */
const SAME_CTRL_C_MS = 1000;

/** Resolves when the process is asked to stop. A second Ctrl-C ends it without waiting. */
export function stopRequested(): Promise<void> {
  let firstAt: number | undefined;
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
      process.on(signal, () => {
        firstAt ??= Date.now();
        if (signal === 'SIGINT' && Date.now() - firstAt > SAME_CTRL_C_MS) process.exit(130);
        resolve();
      });
    }
  });
}

const drained = (stream: NodeJS.WriteStream) => new Promise((done) => stream.write('', done));

/** `process.exit` alone would cut off output that a pipe has not taken yet. */
export async function exit(code: number): Promise<never> {
  await Promise.all([drained(process.stdout), drained(process.stderr)]);
  process.exit(code);
}

export function exitWithError(error: unknown): Promise<never> {
  const message = error instanceof Error ? error.message : String(error);
  const detail =
    process.env.LOG_LEVEL === 'debug' ? error : message.trim().replace(/\s*\n\s*/g, ' ');
  console.error('sendonce:', detail);
  return exit(1);
}
