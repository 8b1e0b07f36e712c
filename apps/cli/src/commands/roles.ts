import { setTimeout as sleep } from 'node:timers/promises';
import { required, Settings } from '#platform/config';
import { log } from '#platform/logging';
import { STOP_LIMIT_MS, stopRequested } from '../exit.js';

type Start = (settings: Settings) => Promise<{ url?: string; close(): Promise<void> }>;

const FLUSH_LIMIT_MS = 1000;

export async function runApi(): Promise<void> {
  const settings = readSettings();
  await run((await import('../../../api/src/main.js')).startApi, settings);
}

/** A worker with no relay or carrier still has test mail, webhooks and upkeep to see to. */
export async function runWorker(): Promise<void> {
  const settings = readSettings();
  (await import('#email/relays')).readRelayConfigs(settings);
  await run((await import('../../../worker/src/main.js')).startWorker, settings);
}

function readSettings(): Settings {
  const settings = new Settings();
  required(settings.databaseUrl, 'DATABASE_URL');
  required(settings.redisUrl, 'REDIS_URL');
  log.level = settings.logLevel;
  return settings;
}

async function run(start: Start, settings: Settings): Promise<void> {
  const stopping = stopRequested();
  const role = await start(settings).catch((error: unknown) => {
    throw explainListenFailure(error, settings) ?? error;
  });
  await flushLogs();
  // Tells `sendonce start`, if that is the parent.
  process.send?.({ url: role.url }, () => undefined);

  await stopping;
  const closed = await Promise.race([role.close().then(() => true), sleep(STOP_LIMIT_MS, false)]);
  await flushLogs();
  if (!closed) throw new Error(`Gave up on stopping cleanly after ${STOP_LIMIT_MS / 1000} s`);
}

const flushLogs = () =>
  Promise.race([new Promise((done) => log.flush(done)), sleep(FLUSH_LIMIT_MS)]);

function explainListenFailure(error: unknown, settings: Settings): Error | undefined {
  const { syscall, code, port, hostname } = error as Record<string, unknown>;
  if (hostname === settings.host || (syscall === 'listen' && code === 'EADDRNOTAVAIL')) {
    return new Error(`HOST must be an address of this machine, not "${settings.host}"`);
  }
  if (syscall !== 'listen') return undefined;
  const ports = {
    PORT: settings.port,
    WORKER_PORT: settings.workerPort,
    SMTP_INGRESS_PORT: settings.smtpIngressPort,
    SMTP_INGRESS_TLS_PORT: settings.smtpIngressTlsPort,
    SMTP_FEEDBACK_PORT: settings.smtpFeedbackPort,
  };
  const [setting] = Object.entries(ports).findLast(([, value]) => value === port) ?? ['PORT'];
  const problem = { EADDRINUSE: 'is already in use', EACCES: 'needs privileges' }[String(code)];
  if (!problem) return undefined;
  return new Error(`Port ${String(port)} on ${settings.host} ${problem}: set another ${setting}`);
}
