import { failuresOf, judge, misreported } from '../chaos/judge.js';

test('the judge fails a repeat, a loss, and an unknown that no fault explains', () => {
  const verdict = (received, unknown, faults) =>
    failuresOf({
      emails: judge(['a', 'b'], received, unknown),
      letters: judge([], []),
      faults,
      troubles: [],
    });
  expect(verdict(['a'], ['b'], [{ unknowns: 1 }])).toEqual([]);
  expect(verdict(['a', 'b', 'a'], [], [])).toEqual(['emails sent twice: a']);
  expect(verdict(['a'], ['a'], [{ unknowns: 1 }])).toEqual(['emails lost: b']);
  expect(verdict(['a'], ['b'], [{}])).toEqual(['the faults explain only 0 unknowns']);
});

test('the judge counts an email that shows as failed as lost, whether or not it arrived', () => {
  expect(judge([...'abc'], [...'ab'], [], [...'bc']).lost.sort()).toEqual([...'bc']);
});

test('the judge fails an email that is stored twice, not listed, or shown as failed', () => {
  const shown = ['a sent', 'b unknown', 'c sent', 'c unknown', 'e failed'].map((line) =>
    line.split(' '),
  );
  expect(misreported([...'abcde'], shown)).toEqual([
    'c shows as [sent,unknown]',
    'd shows as []',
    'e shows as [failed]',
  ]);
});
