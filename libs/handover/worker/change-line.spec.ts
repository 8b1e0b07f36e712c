import fc from 'fast-check';
import { ChangeLine, isMark } from './change-line.js';

/** A row is named by its account's letter and a number. */
const mark = (id, more?) => ({ change: { id }, accountId: id[0], ...more });
const record = (id, more?) => ({ change: { id, state: 'sent' }, accountId: id[0], ...more });
const nameOf = (entry) => `${isMark(entry) ? 'mark' : 'record'} ${entry.change.id}`;

function commit(line, entries, lockedOut = []) {
  for (const entry of entries) line.add(entry);
  const group = line.nextGroup(lockedOut);
  for (const entry of group) line.noteDone(entry);
  return group.map(nameOf);
}

test('a mark waits for room, and shares a commit with the record that makes it', () => {
  const line = new ChangeLine(2);
  expect(commit(line, [mark('a1'), mark('a2'), mark('a3')])).toEqual(['mark a1', 'mark a2']);
  expect(commit(line, [mark('a4')])).toEqual([]);
  expect(commit(line, [record('a1')])).toEqual(['record a1', 'mark a3']);
});

test("an account whose rows are locked leaves room for another's mark", () => {
  const line = new ChangeLine(3);
  commit(line, [mark('a1'), mark('a2')]);
  const lockedOut = [record('a1'), record('a2')];
  expect(commit(line, [mark('a3'), mark('b1')], lockedOut)).toEqual(['mark b1']);
});

test('a flood of records for unmarked rows goes a part at a time, and marks pass it', () => {
  const flood = Array.from({ length: 600 }, (_, index) => record(`a${index}`));
  const group = commit(new ChangeLine(2), [...flood, mark('b1')]);
  expect([group.length, group.at(-1)]).toEqual([101, 'mark b1']);
});

test("an account's heavy records go a few at a time, and another's passes them", () => {
  const flood = Array.from({ length: 600 }, (_, index) => record(`a${index}`, { weight: 50 }));
  expect(commit(new ChangeLine(), [...flood, record('b1')])).toEqual([
    'record a0',
    'record a1',
    'record b1',
  ]);
});

test('two changes to one row go in separate commits', () => {
  const line = new ChangeLine();
  expect(commit(line, [record('a1'), record('a1'), mark('a1'), mark('a2')])).toEqual([
    'record a1',
    'mark a2',
  ]);
  expect([commit(line, []), commit(line, [])]).toEqual([['record a1'], ['mark a1']]);
});

test('changes that go alone take turns with the rest', () => {
  const line = new ChangeLine();
  const alone = { goesAlone: true };
  const entries = [record('a1', alone), record('a2', alone), mark('b1'), mark('b2')];
  expect([commit(line, entries), commit(line, []), commit(line, [])]).toEqual([
    ['record a1'],
    ['mark b1', 'mark b2'],
    ['record a2'],
  ]);
});

test('however records are delayed, no more rows are marked and unrecorded than allowed', () => {
  const steps = fc.array(
    fc.record({ marks: fc.nat(4), records: fc.nat(3), goesAlone: fc.boolean() }),
  );
  fc.assert(
    fc.property(steps, (steps) => {
      const line = new ChangeLine(3);
      const marked = new Set();
      const unanswered = [];
      let rows = 0;
      for (const { marks, records, goesAlone } of steps) {
        const names = commit(line, [
          ...Array.from({ length: marks }, () => mark(`a${rows++}`)),
          ...unanswered.splice(0, records).map((id) => record(id, { goesAlone })),
        ]);
        for (const [kind, id] of names.map((name) => name.split(' '))) {
          if (kind === 'record') marked.delete(id);
          else {
            marked.add(id);
            unanswered.push(id);
          }
        }
        expect(marked.size).toBeLessThanOrEqual(3);
      }
    }),
    { seed: 1 },
  );
});
