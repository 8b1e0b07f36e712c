export function percentile(values, rank) {
  const sorted = Float64Array.from(values).sort();
  return sorted[Math.min(sorted.length - 1, Math.floor((sorted.length * rank) / 100))];
}

export const median = (values) => (percentile(values, 50) + percentile(values, 49.999)) / 2;

export const show = (value) =>
  value.toLocaleString(
    'en',
    value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
  );

export async function timed(work) {
  const startedAt = performance.now();
  const result = await work();
  return [performance.now() - startedAt, result];
}

/** Prints the median time of `work`, and its rate if it does `count` things. */
export async function time(title, runs, work, count) {
  const times = [];
  for (let run = 0; run < runs; run++) times.push((await timed(work))[0]);
  const ms = median(times);
  const rate = count > 1 ? `, ${show((count / ms) * 1000)}/s` : '';
  console.log(`  ${title.padEnd(58)} ${show(ms).padStart(7)} ms${rate}`);
}

/** Runs both sides in turn, swapping who goes first, and prints each figure's medians and median ratio. */
export async function compare(title, pairs, units, sides) {
  const runs = { sendonce: [], baseline: [] };
  for (let pair = 0; pair < pairs; pair++) {
    for (const side of pair % 2 ? ['baseline', 'sendonce'] : ['sendonce', 'baseline']) {
      runs[side].push(await sides[side]());
    }
  }
  console.log(`\n${title}`);
  for (const [figure, unit] of Object.entries(units)) {
    const [ours, theirs] = Object.values(runs).map((side) => side.map((run) => run[figure]));
    const ratios = ours.map((value, pair) => value / theirs[pair]);
    console.log(
      `  ${figure.padEnd(5)} Sendonce ${show(median(ours))} ${unit}, baseline ${show(median(theirs))} ${unit}:` +
        ` ${median(ratios).toFixed(2)}x (pairs: ${ratios.map((ratio) => ratio.toFixed(2)).join(' ')})`,
    );
  }
  for (const [side, results] of Object.entries(runs)) {
    const spent = Object.keys(results[0].cpu ?? {}).map(
      (name) => `${name} ${show(median(results.map(({ cpu }) => cpu[name])))}`,
    );
    if (spent.length > 0) console.log(`  CPU for each, in µs, ${side}: ${spent.join(', ')}`);
  }
}
