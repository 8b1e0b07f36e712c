import { eraseLetters, findLettersTo } from '../../libs/paper/campaigns/erasure/erase-letters.js';
import {
  indexLeftOutRows,
  readAllLeftOutRows,
} from '../../libs/paper/letters/left-out/read-rows.js';
import { readUnsentRecipients } from '../../libs/paper/letters/sql/earlier-letters.js';
import { indexLetters } from '../../libs/paper/letters/search/index-letters.js';
import { readList } from '../../libs/paper/recipients/sql/read-list.js';
import { rewriteEvents } from '../../libs/webhooks/sql/rewrite-events.js';
import { findReadyDesigns, gatherLetters } from '../../libs/paper/letters/sql/gather-letters.js';
import { startStack, until } from '../support/index.js';
import { times } from '../support/mail.js';
import { PaperClient, people, person } from '../support/paper.js';
import { copyLetter } from '../support/copy-letter.js';

const LATER = '2099-01-01T09:00:00Z';
const WAIT_SECONDS = 3600;

let stack, a, b;
const sql = { query: (text, values) => stack.sql(text, values) };
const findReady = (through = sql) => findReadyDesigns(through, WAIT_SECONDS, 20);

beforeAll(async () => {
  stack = await startStack({ workers: 0, env: { ALLOW_PRIVATE_URLS: 'true' } });
});
beforeEach(async () => {
  await stack.sql('TRUNCATE letters CASCADE');
  [a, b] = [new PaperClient(await stack.account()), new PaperClient(await stack.account())];
});
afterAll(() => stack?.stop());

/** How many pages of tables and indexes the statements touch. */
async function pagesOf(work) {
  let pages = 0;
  await work({
    async query(text, values) {
      const [row] = await stack.sql(`EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ${text}`, values);
      const { Plan } = row['QUERY PLAN'][0];
      pages += Plan['Shared Hit Blocks'] + Plan['Shared Read Blocks'];
      return [];
    },
  });
  return pages;
}

async function addLetters(client, count, options, more = {}) {
  const { id } = await client.letter(person(1), { ...more, sendAt: LATER });
  await copyLetter(sql, id, count, options);
}

describe('gathering', () => {
  test.each([
    ['next month', '30 days', 50],
    ['now', '0', 2000],
    ['yesterday', '-1 day', 2000],
  ])("20,000 designs due %s cost little, and hide no other's", async (_, dueIn, maxPages) => {
    await addLetters(a, 20_000, { dueIn, designEach: true });
    await addLetters(b, 1, { dueIn: '-2 hours' });
    expect(await pagesOf(findReady)).toBeLessThan(maxPages);
    await stack.sql('ANALYZE letters, frozen_designs');
    expect(await pagesOf(findReady)).toBeLessThan(maxPages);
    const ready = await findReady();
    expect(ready.length).toBeLessThanOrEqual(5);
    expect(ready.slice(0, 2).map(({ accountId }) => accountId)).toContain(b.account.id);
  });

  test('a full batch is found behind older letters that still wait', async () => {
    await addLetters(a, 500, { dueIn: '-10 minutes', designEach: true });
    await addLetters(a, 500, { dueIn: '0' });
    const [{ id }, ...others] = await findReady();
    expect(others).toEqual([]);
    const batchId = await gatherLetters(sql, id, WAIT_SECONDS);
    expect(await stack.sql('SELECT size FROM batches WHERE id = $1', [batchId])).toEqual([
      { size: 500 },
    ]);
  });

  test('large letters are read only until their batch is full', async () => {
    const notes = times(2700, () => crypto.randomUUID()).join('');
    await addLetters(a, 500, { dueIn: '-1 day' }, { fields: { notes } });
    const [{ id }] = await findReady();
    // Each letter fills 13 pages, so reading them all would touch 6,500 more.
    expect(await pagesOf((through) => gatherLetters(through, id, 0))).toBeLessThan(5000);
    const [{ size }] = await stack.sql('SELECT size FROM batches WHERE design_id = $1', [id]);
    expect(size).toBe(Math.ceil((4 * 1024 * 1024) / (notes.length + 250)));
  });
});

describe('large rows, and many', () => {
  const MB = 1024 * 1024;
  const notes = 'An old note. '.repeat(7000);
  const withNotes = (more = {}) =>
    people(80).map((one) => ({ ...one, fields: { notes }, ...more }));

  let largestAnswer;
  const db: any = {
    async query(text, values) {
      const rows = await stack.sql(text, values);
      largestAnswer = Math.max(largestAnswer, JSON.stringify(rows).length);
      return rows;
    },
    transaction: (work) => work(db),
  };
  beforeEach(() => void (largestAnswer = 0));

  async function allOf(pages, field) {
    const values = [];
    for await (const page of pages) values.push(...page.map((row) => row[field]));
    return values;
  }

  async function lettersTo(addressee) {
    const ids = [];
    for await (const group of findLettersTo(db, a.account.id, addressee)) ids.push(...group);
    return ids;
  }

  test('a list, and the unsent letters of its campaign, are read a few MB at a time', async () => {
    const { id, listId } = await a.campaign(withNotes(), { sendAt: LATER });
    const names = people(80).map(({ name }) => name);
    expect(await allOf(readList(db, listId), 'name')).toEqual(names);
    expect(largestAnswer).toBeLessThan(2.2 * MB);
    await a.post(`campaigns/${id}/cancel`);
    expect(await allOf(readUnsentRecipients(db, id), 'name')).toEqual(names);
    expect(largestAnswer).toBeLessThan(4.2 * MB);
  });

  test('left-out rows are read and indexed 1 MB at a time', async () => {
    const { id } = await a.campaign([person(100), ...withNotes({ postalCode: '' })]);
    const scope = { campaignId: id };
    await stack.sql('UPDATE left_out_rows SET cells = $2 WHERE campaign_id = $1', [
      id,
      JSON.stringify(times(450, () => notes.slice(0, 200))),
    ]);
    expect(await allOf(readAllLeftOutRows(db, scope), 'number')).toEqual(times(80, (n) => n + 2));
    while (await indexLeftOutRows(db, scope));
    expect(largestAnswer).toBeLessThan(1.2 * MB);
    const indexed = `SELECT FROM left_out_rows WHERE campaign_id = $1 AND words @@ 'note'`;
    expect(await stack.sql(indexed, [id])).toHaveLength(80);
  });

  test("an erasure finds a person's letters without reading their fields", async () => {
    await addLetters(a, 20, { dueIn: '30 days' }, { fields: { notes } });
    expect(await lettersTo(person(1))).toHaveLength(21);
    expect(largestAnswer).toBeLessThan(notes.length);
  });

  test('an erasure commits 1,000 letters at a time', async () => {
    await addLetters(a, 1200, { dueIn: '30 days' });
    const ids = await lettersTo(person(1));
    const commits = await eraseLetters(db, a.account.id, ids);
    expect(commits.map(({ counts }) => counts.letters)).toEqual([1000, 201]);
    expect(await lettersTo(person(1))).toEqual([]);
  });

  test('an erasure rewrites events a page at a time', async () => {
    const hook = { endpoint: stack.url, events: ['letter.created'] };
    const { id } = (await a.account.post('/webhooks', hook)).body;
    await Promise.all(people(450).map((to) => a.letter(to, { sendAt: LATER })));
    const stored = 'SELECT payload FROM webhook_events WHERE webhook_id = $1';
    const whole = JSON.stringify(await stack.sql(stored, [id])).length;
    const mark = (data) => ({ ...data, reference: 'rewritten' });
    await rewriteEvents(db, [a.account.id], { texts: ['letter.created'] }, mark);
    expect(largestAnswer).toBeLessThan(0.6 * whole);
    expect(await stack.sql(`${stored} AND payload LIKE '%rewritten%'`, [id])).toHaveLength(450);
  });
});

test('indexing a page of a new campaign does not read the rest of its letters', async () => {
  await stack.sql('ANALYZE letters');
  const { id } = await a.campaign(people(12_000), { sendAt: LATER });
  let plan;
  const db: any = {
    async query(text, values) {
      if (text.includes('FROM letters'))
        plan = JSON.stringify(await stack.sql(`EXPLAIN (ANALYZE, FORMAT JSON) ${text}`, values));
      return stack.sql(text, values);
    },
    transaction: (work) => work(db),
  };
  await indexLetters(db, { campaignId: id });
  const counts = [...plan.matchAll(/"Actual Rows":(\d+)/g)].map(([, rows]) => Number(rows));
  expect(Math.max(...counts)).toBe(1000);
});

test("an account's campaigns from long lists are made one at a time", async () => {
  const { listId, templateId } = await a.campaign(people(1), { sendAt: LATER });
  const other = await b.campaign(people(1), { sendAt: LATER });
  await stack.sql('UPDATE lists SET recipient_count = 10001 WHERE id = $1', [listId]);
  const waiting = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
  const holder = await stack.pool.connect();
  await holder.query('BEGIN');
  await holder.query('SELECT FROM accounts WHERE id = $1 FOR UPDATE', [a.account.id]);
  const made = Promise.all(
    times(3, () => a.post('campaigns', { name: 'Long', templateId, listId })),
  );
  try {
    await until(async () => (await stack.sql(waiting)).length > 0);
    await b.post('campaigns', {
      name: 'Short',
      templateId: other.templateId,
      listId: other.listId,
    });
    expect(await stack.sql(waiting)).toHaveLength(1);
  } finally {
    await holder.query('COMMIT');
    holder.release();
  }
  await made;
});

test('a new sendAt and a retry make no statement for each batch', async () => {
  const body = `Hello{% if false %}${'{% pagebreak %}'.repeat(300)}{% endif %}`;
  const templateId = await a.template({ body });
  const campaign = { name: 'Offer', templateId, recipients: people(100), sendAt: LATER };
  const { id } = await a.post('campaigns', campaign);
  await stack.sql(`
    CREATE SEQUENCE updates;
    CREATE FUNCTION count_update() RETURNS trigger LANGUAGE plpgsql
      AS 'BEGIN PERFORM nextval(''updates''); RETURN NULL; END';
    CREATE TRIGGER count_update AFTER UPDATE ON handovers EXECUTE FUNCTION count_update()`);

  const sendAt = '2098-01-01T09:00:00Z';
  expect((await a.account.patch(`/api/v1/campaigns/${id}`, { sendAt })).status).toBe(200);
  await a.post(`campaigns/${id}/cancel`);
  await a.post(`campaigns/${id}/retry`);
  const moved = `SELECT FROM handovers WHERE lane = $1 AND state = 'queued' AND due_at = $2`;
  expect(await stack.sql(moved, [id, sendAt])).toHaveLength(100);
  const [{ updates }] = await stack.sql('SELECT last_value::integer AS updates FROM updates');
  expect(updates).toBeLessThan(10);
});
