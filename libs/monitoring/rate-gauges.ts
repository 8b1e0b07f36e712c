import { Gauge, type Registry } from 'prom-client';
import type { Overview } from './overview/overview.js';
import type { Rates } from './overview/sql/measure-rates.js';

/** A day shows a bad campaign quickly, and a week is long enough for its complaints to come in. */
const WINDOWS_IN_DAYS = [1, 7];
/** Each account adds eight series. */
const MAX_ACCOUNTS = 200;

const GAUGES = [
  ['rated_recipients', 'Recipients that a relay took or bounced', 'tried'],
  ['delivery_rate', 'The share of them reported as delivered', 'deliveryRate'],
  ['bounce_rate', 'The share of them that bounced', 'bounceRate'],
  ['complaint_rate', 'The share of them that complained', 'complaintRate'],
] as const;

export type RatesInWindow = Rates & { window: string };

export async function readRates(overview: Overview): Promise<RatesInWindow[]> {
  const all = [];
  for (const days of WINDOWS_IN_DAYS) {
    const rates = await overview.rates({ days, maxAccounts: MAX_ACCOUNTS });
    all.push(...rates.map((row) => ({ ...row, window: `${days}d` })));
  }
  return all;
}

/** Registers the gauges, and gives the function that replaces all their values. */
export function rateGauges(registry: Registry) {
  const labelNames = ['by', 'name', 'id', 'window'];
  const gauges = GAUGES.map(([name, help, field]) => ({
    gauge: new Gauge({ name: `sendonce_${name}`, help, labelNames, registers: [registry] }),
    field,
  }));
  return (rates: RatesInWindow[]) => {
    for (const { gauge, field } of gauges) {
      gauge.reset();
      for (const { by, name, id, window, ...row } of rates)
        gauge.set({ by, name, id, window }, row[field]);
    }
  };
}
