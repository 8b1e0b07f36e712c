/** A relay may take ten minutes to answer for a message, and leaving sooner would make it unknown. */
export const STOP_LIMIT_MS = 11 * 60_000;

/** Ctrl-C under npm arrives twice at once: from the terminal, and passed on by npm. */
const ECHO_MS = 1000;

/** Resolves when the process is asked to stop. Asking again ends it without waiting. */
export function stopRequested(): Promise<void> {
  let firstAt: number | undefined;
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
      process.on(signal, () => {
        firstAt ??= Date.now();
        if (signal === 'SIGINT' && Date.now() - firstAt > ECHO_MS) process.exit(130);
        resolve();
      });
    }
  });
}
