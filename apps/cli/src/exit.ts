const drained = (stream: NodeJS.WriteStream) => new Promise((done) => stream.write('', done));

/** `process.exit` alone would cut off output that a pipe has not taken yet. */
export async function exit(code: number): Promise<never> {
  await Promise.all([drained(process.stdout), drained(process.stderr)]);
  process.exit(code);
}

export function fail(error: unknown): Promise<never> {
  const message = error instanceof Error ? error.message : String(error);
  const detail =
    process.env.LOG_LEVEL === 'debug' ? error : message.trim().replace(/\s*\n\s*/g, ' ');
  console.error('sendonce:', detail);
  return exit(1);
}
