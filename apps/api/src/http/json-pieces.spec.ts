import fc from 'fast-check';
import { MAX_VALUES } from './json-outline.js';
import { parseInPieces } from './json-pieces.js';

const hold: any = { grow: jest.fn() };
const parse = (text: string, hasLongList = true) =>
  parseInPieces(Buffer.from(text), { lane: 'lane', hold }, hasLongList);
const zeros = (count: number) => `0${',0'.repeat(count - 1)}`;
const tooMany = { status: 413, message: expect.stringContaining('too many') };

test('a body that is parsed in pieces is the body that JSON.parse gives', async () => {
  const value = fc.oneof(fc.jsonValue(), fc.string({ unit: fc.constantFrom(...'"\\,[]{}é') }));
  const holds = fc.asyncProperty(value, value, fc.nat(1), async (item, other, indent) => {
    const list = [item, Array(10_000).fill(0), item, other, Array(10_000).fill(1), other];
    const text = JSON.stringify({ other, list, short: [item], again: list }, null, indent);
    expect(JSON.stringify(await parse(text))).toBe(JSON.stringify(JSON.parse(text)));
  });
  await fc.assert(holds, { seed: 1, numRuns: 10 });
});

test('no step parses more than a piece of a long list', async () => {
  const spy = jest.spyOn(JSON, 'parse');
  const body: any = await parse(`{"list":[${zeros(MAX_VALUES + 10)}]}`);
  expect(body.list).toHaveLength(MAX_VALUES + 10);
  expect(Math.max(...spy.mock.calls.map(([text]) => text.length))).toBeLessThan(25_000);
  spy.mockRestore();
});

test('too many values are refused before any is made, but commas in a text are not values', async () => {
  const spy = jest.spyOn(JSON, 'parse');
  const many = `[${zeros(MAX_VALUES + 1)}]`;
  await expect(parse(`{"list":${many}}`, false)).rejects.toMatchObject(tooMany);
  await expect(parse(`{"list":[${many}]}`)).rejects.toMatchObject(tooMany);
  expect(spy).not.toHaveBeenCalled();
  spy.mockRestore();
  expect(await parse(`["\\"${many}"]`, false)).toEqual([`"${many}`]);
});

test('a list may repeat its field names, but not keep making new ones', async () => {
  const listOf = (name: (row: number) => string) =>
    `{"list":[${Array.from({ length: 26_000 }, (_, row) => `{"${name(row)}":0,"a":0,"b":0,"c":0,"d":0,"e":0,"f":0,"g":0,"h":0,"i":0}`)}]}`;
  await expect(parse(listOf((row) => `n${row}`))).rejects.toThrow('different sequences');
  expect(((await parse(listOf(() => 'n'))) as any).list).toHaveLength(26_000);
});

test('a very long field name is refused', async () => {
  await expect(parse(`{"${'n'.repeat(17_000)}":0}`)).rejects.toMatchObject({ status: 413 });
});

test('what a body will take in memory is counted before it is parsed', async () => {
  hold.grow.mockRejectedValueOnce(new Error('No room'));
  const text = `[{}${',{}'.repeat(9999)}`;
  await expect(parse(text)).rejects.toThrow('No room');
  expect(hold.grow.mock.lastCall[0]).toBeGreaterThan(20 * text.length);
});

test.each([
  [`{"list":[${zeros(10_000)},]}`],
  [`{"list":[0,,${zeros(10_001)}]}`],
  [`{"list":[${zeros(10_001)}}}`],
  [`{"list":[0,,${zeros(10_001)}],"list":1}`],
])('broken JSON is refused wherever the fault is (%#)', async (text) => {
  await expect(parse(text)).rejects.toMatchObject({ name: 'SyntaxError' });
});

test('text that cannot be stored is named by its place in the whole list', async () => {
  const [list, bad] = [zeros(15_000), '{"a":"\\u0000"}'];
  await expect(parse(`{"list":[${list},${bad},${list}]}`)).rejects.toThrow('list[15000].a holds');
  await expect(parse(`{"list":[${list},${bad}]}`)).rejects.toThrow('list[15000].a holds');
  await expect(parse(`{"list":[${list}],"b":${bad}}`)).rejects.toThrow('b.a holds');
});
