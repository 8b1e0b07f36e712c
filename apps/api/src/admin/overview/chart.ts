import type { Activity } from '#monitoring';

const SERIES = ['sent', 'failed', 'prevented'] as const;
/** In percent of the height: one failure among a million must still show. */
const THINNEST = 1.2;

const heightOf = (period: Activity) => SERIES.reduce((sum, name) => sum + period[name], 0);

/** The least of 2, 4, 6, 8, 10, 20, 40 and so on that holds `value`, so that its half is whole. */
function roundUp(value: number): number {
  const step = 2 * 10 ** Math.floor(Math.log10(Math.max(value - 1, 1)));
  return Math.max(Math.ceil(value / step) * step, 2);
}

/** Stacked bars, placed in percent so that the labels keep their size on any screen. */
export function chartOf(periods: Activity[], unit: 'hour' | 'day') {
  const top = roundUp(Math.max(...periods.map(heightOf)));
  const slot = 100 / periods.length;
  const total = (name: Exclude<keyof Activity, 'from'>) =>
    periods.reduce((sum, period) => sum + period[name], 0);

  const columns = periods.map((period, index) => {
    let y = 100;
    const bars = SERIES.filter((name) => period[name] > 0).map((name) => {
      const height = Math.max((100 * period[name]) / top, THINNEST);
      return { name, y: (y -= height), height };
    });
    const time = period.from.toISOString();
    return {
      ...period,
      bars,
      x: (index + 0.15) * slot,
      middle: (index + 0.5) * slot,
      label: unit === 'hour' ? time.slice(11, 16) : time.slice(5, 10),
      labelled: (periods.length - index) % 6 === 1,
    };
  });
  return {
    columns,
    width: 0.7 * slot,
    lines: [0, 50, 100].map((y) => ({ y, value: (top * (100 - y)) / 100 })),
    sent: total('sent'),
    failed: total('failed'),
    prevented: total('prevented'),
    mismatched: total('mismatched'),
  };
}
