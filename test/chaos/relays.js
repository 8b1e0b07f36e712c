import { startSmtpSink } from '../support/smtp-sink.js';

export const LEASE_SECONDS = 3;
export const SMTP_CONNECTIONS = 20;
export const WORKERS = 2;
const NAMES = ['main', 'spare'];

/** Two relays. Each has a `gate` that all of its connections pass, and a link to each worker. */
export async function startRelays(stack) {
  const spare = await startSmtpSink();
  stack.defer(() => spare.stop());
  return Promise.all(
    [stack.smtp, spare].map(async (sink, index) => {
      const gate = await stack.proxy(sink.url);
      const links = await Promise.all(Array.from({ length: WORKERS }, () => stack.proxy(gate.url)));
      return { name: NAMES[index], sink, gate, links };
    }),
  );
}

export const smtpUrlFor = (relays, worker) =>
  relays.map(({ name, links }) => `${links[worker].url}?name=${name}&provider=sendgrid`).join(' ');
