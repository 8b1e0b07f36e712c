import { randomUUID } from 'node:crypto';
import { runInTurn, type Hold } from '#platform/concurrency';
import { assertStorable, isRecord } from '#platform/validation';
import { JsonOutline } from './json-outline.js';

const [OPEN, CLOSE] = [Buffer.from('['), Buffer.from(']')];
const utf8 = new TextDecoder('utf-8', { fatal: true });

const parse = (bytes: Buffer): unknown => JSON.parse(utf8.decode(bytes));

/** For a body too short to be costly. */
export function parseAtOnce(bytes: Buffer): unknown {
  const body = parse(bytes);
  assertStorable(body);
  return body;
}

interface Owner {
  lane: string;
  hold: Hold;
}

/** Refuses JSON that is past a limit, and waits until there is memory for what it will become. */
export async function makeRoomFor(bytes: Buffer, { lane, hold }: Owner, hasLongList = false) {
  const outline = new JsonOutline(bytes, hasLongList);
  while (await runInTurn(lane, () => outline.scan()));
  await hold.grow(outline.structureBytes);
  return outline;
}

/** Gives what `parseAtOnce` would, within limits, and in steps between which other lanes are served. */
export async function parseInPieces(bytes: Buffer, owner: Owner, hasLongList = false) {
  const { lane } = owner;
  const outline = await makeRoomFor(bytes, owner, hasLongList);
  if (outline.lists.length === 0) return runInTurn(lane, () => parseAtOnce(bytes));

  // Each list's pieces are left out, and a mark that no client can guess stands in for them.
  const cutsByMark = new Map<unknown, number[]>();
  const rest: Buffer[] = [];
  let from = 0;
  for (const cuts of outline.lists) {
    const mark = randomUUID();
    cutsByMark.set(mark, cuts);
    rest.push(bytes.subarray(from, cuts[0]), Buffer.from(`["${mark}"`));
    from = cuts.at(-1) ?? from;
  }
  const body = await runInTurn(lane, () => parse(Buffer.concat([...rest, bytes.subarray(from)])));
  if (!isRecord(body)) throw new SyntaxError('It is not one object');

  const unchecked = { ...body };
  for (const [name, value] of Object.entries(body)) {
    const cuts = Array.isArray(value) && cutsByMark.get(value[0]);
    if (!cuts) continue;
    cutsByMark.delete(value[0]);
    const tail = value.splice(0).slice(1) as unknown[];
    const append = (items: unknown[]) => {
      for (const item of items) assertStorable(item, [name, value.push(item) - 1]);
    };
    for (const [index, end] of cuts.slice(1).entries()) {
      const piece = bytes.subarray((cuts[index] ?? 0) + 1, end);
      await runInTurn(lane, () => append(parse(Buffer.concat([OPEN, piece, CLOSE])) as unknown[]));
    }
    append(tail);
    unchecked[name] = null;
  }
  if (cutsByMark.size > 0) throw new SyntaxError('The field of a long list is given twice');
  await runInTurn(lane, () => assertStorable(unchecked));
  return body;
}
