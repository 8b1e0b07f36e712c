import type { WorkerReport } from '#monitoring';

const check = (name: string, tone: 'good' | 'bad' | 'plain', text: string) => ({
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

/** Only workers talk to the relay and the carrier, so what is known of them is what workers report. */
export function workerChecks(reports: WorkerReport[]) {
  const served = (name: string, channel: string, setting: string) => {
    const serving = reports.filter((report) => report.channel === channel);
    const trouble = serving.find((report) => report.trouble)?.trouble;
    if (trouble) return check(name, 'bad', trouble);
    return serving.length > 0
      ? check(name, 'good', 'No trouble')
      : check(name, 'plain', `No worker with ${setting}`);
  };
  const workers = new Set(reports.map(({ id }) => id)).size;
  return [
    workers > 0
      ? check('Workers', 'good', `${workers} running`)
      : check('Workers', 'bad', 'None running: mail stays queued'),
    served('Relay', 'email', 'SMTP_URL'),
    served('Carrier', 'print', 'PRINT_URL'),
  ];
}
