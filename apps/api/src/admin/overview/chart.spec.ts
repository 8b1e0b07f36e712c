import fc from 'fast-check';
import { chartOf } from './chart.js';

const count = fc.oneof(fc.nat(12), fc.nat(5_000_000));
const period = fc.record({
  from: fc.constant(new Date(0)),
  sent: count,
  failed: count,
  prevented: count,
  mismatched: fc.constant(0),
});

test('every count shows, under an axis of whole numbers that holds the tallest column', () => {
  const property = fc.property(fc.array(period, { minLength: 1, maxLength: 30 }), (periods) => {
    const { columns, lines } = chartOf(periods, 'hour');
    expect(lines.every(({ value }) => Number.isInteger(value))).toBe(true);
    for (const { sent, failed, prevented, bars } of columns) {
      expect(lines[0].value).toBeGreaterThanOrEqual(sent + failed + prevented);
      const visible = bars.filter(({ height }) => height >= 1);
      expect(visible).toHaveLength([sent, failed, prevented].filter(Boolean).length);
    }
  });
  fc.assert(property, { seed: 1 });
});
