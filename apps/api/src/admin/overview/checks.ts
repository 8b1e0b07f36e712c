import type { PeerHealth } from '#handover';
import { worstOfEach, type WorkerReport } from '#monitoring';

const check = (name: string, tone: 'good' | 'bad' | 'doubt' | 'plain', text: string) => ({
  name,
  tone,
  text,
});

export const serverChecks = ({ postgres, redis }: { postgres: string; redis: string }) => [
  postgres === 'up'
    ? check('Postgres', 'good', 'Up')
    : check('Postgres', 'bad', 'Down: requests get 503'),
  redis === 'up'
    ? check('Redis', 'good', 'Up')
    : check('Redis', 'bad', 'Down: mail still goes, from Postgres'),
];

const serving = (reports: WorkerReport[], channel: string) =>
  reports.filter((report) => report.channel === channel);

function peerCheck(kind: string, { trouble, notice }: Omit<PeerHealth, 'name'>) {
  if (trouble) return check(kind, 'bad', trouble);
  return notice ? check(kind, 'doubt', notice) : check(kind, 'good', 'No trouble');
}

/** Every relay that the workers have, or else the named ones in that order. */
export function relayChecks(reports: WorkerReport[], names: string[] | null = null) {
  const relays = worstOfEach(serving(reports, 'email'));
  const shown = names ?? relays.map(({ name }) => name);
  if (shown.length === 0)
    return [check('Relay', 'plain', 'No worker with SMTP_URL: live email stays queued')];
  return shown.map((name) => {
    const relay = relays.find((one) => one.name === name);
    const missing = check('Relay', 'bad', 'No running worker has it in SMTP_URL');
    return { ...(relay ? peerCheck('Relay', relay) : missing), peer: name };
  });
}

/** Only workers talk to the relays and the carrier, so what is known of them is what workers report. */
export function workerChecks(reports: WorkerReport[]) {
  const workers = new Set(reports.map(({ id }) => id)).size;
  const printing = serving(reports, 'print');
  const trouble = printing.find((report) => report.trouble)?.trouble ?? undefined;
  return [
    workers > 0
      ? check('Workers', 'good', `${workers} running`)
      : check('Workers', 'bad', 'None running: mail stays queued'),
    ...relayChecks(reports),
    printing.length > 0
      ? peerCheck('Carrier', { trouble })
      : check('Carrier', 'plain', 'No worker with PRINT_URL: live letters stay queued'),
  ];
}
