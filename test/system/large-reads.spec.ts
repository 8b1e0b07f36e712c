// Work whose size an account chooses: what one statement gives, and what stays off the event loop.
import * as offLoop from '../../dist/libs/email/mime/off-loop.js';
import { readMailOffLoop } from '../../dist/libs/email/reports/mail/off-loop.js';
import { AddressMatcher } from '../../libs/email/messages/erasure/address-matcher.js';
import {
  findEmailsNaming,
  isAuthorOfAny,
} from '../../libs/email/messages/erasure/sql/find-emails-naming.js';
import { findKeysHolding } from '../../libs/idempotency/sql/erase-keys.js';
import { freezeLetters } from '../../libs/paper/letters/sql/freeze-letters.js';
import { insertBatches } from '../../libs/paper/letters/sql/insert-batches.js';
import { findReturned } from '../../libs/paper/recipients/returned/find-returned.js';
import { Likeness } from '../../libs/paper/recipients/matching/likeness.js';
import { ThreadPool } from '../../libs/platform/concurrency/index.js';
import { newId } from '../../libs/platform/ids/index.js';
import { scanIds } from '../../libs/platform/paging/index.js';
import { previewErasure } from '../../libs/privacy/erasure-preview.js';
import { readErasure } from '../../libs/privacy/erasure-request.js';
import { ErasureReport } from '../../libs/privacy/erasure.dto.js';
import { rewriteEvents } from '../../libs/webhooks/sql/rewrite-events.js';
import { copyLetter } from '../support/copy-letter.js';
import { startStack, until } from '../support/index.js';
import { times } from '../support/mail.js';
import { newMailer } from '../support/mailer.js';
import { people, person } from '../support/paper.js';

const MB = 1024 * 1024;
const LATER = new Date(Date.now() + 86_400_000).toISOString();
const ANN = 'ann@example.test';
const ann = new AddressMatcher(ANN);

let stack, shop, most;
const db: any = {
  async query(text, values = []) {
    const rows = await stack.sql(text, values);
    most.rows = Math.max(most.rows, rows.length);
    most.read = Math.max(most.read, JSON.stringify(rows).length);
    most.written = Math.max(most.written, JSON.stringify(values).length);
    return rows;
  },
};

beforeAll(async () => {
  stack = await startStack({ workers: 0 });
});
beforeEach(async () => {
  shop = await newMailer(stack);
  most = { rows: 0, read: 0, written: 0 };
});
afterEach(() => void jest.restoreAllMocks());
afterAll(() => stack?.stop());

async function groupsOf(groups: AsyncIterable<string[]>) {
  const all: string[][] = [];
  for await (const group of groups) all.push(group);
  return all;
}

const openConsole = (path) =>
  stack.anonymous.get(`/admin/${path}`, {
    headers: { authorization: `Basic ${btoa(`admin:${stack.adminPassword}`)}` },
  });

/** 100 emails with 130 kB of addresses each. */
async function sendWide() {
  const field = (name) => times(50, (n) => `${'Name '.repeat(160)}<${name}${n}@example.test>`);
  const email = { from: 'shop@example.test', subject: 'Hi', text: 'Hi', scheduled_at: LATER };
  const wide = { ...email, to: field('to'), cc: field('cc'), bcc: [...field('bcc').slice(1), ANN] };
  const { body } = await shop.post(
    '/emails/batch',
    times(100, () => wide),
  );
  return body.data.map(({ id }) => id).sort();
}

test('a scan gives every id once, and holds 50,000 at most', async () => {
  const select = 'SELECT md5(n::text)::uuid AS id FROM generate_series(1, $1) n';
  const groups = await groupsOf(scanIds(db, select, [100_001]));
  expect(groups.map(({ length }) => length)).toEqual([...times(100, () => 1000), 1]);
  expect(new Set(groups.flat()).size).toBe(100_001);
  expect(most.rows).toBe(50_000);
});

describe('an erasure', () => {
  test('reads 2 MB of addresses at a time, and misses no email', async () => {
    const ids = await sendWide();
    expect((await groupsOf(findEmailsNaming(db, shop.id, ann))).flat()).toEqual(ids);
    expect(most.read).toBeLessThan(2.3 * MB);
    expect((await shop.erase({ email: ANN })).body.data).toMatchObject({ emails: 100 });
    expect(await groupsOf(findEmailsNaming(db, shop.id, ann))).toEqual([]);
  });

  test('commits 64 MB of content at a time', async () => {
    await Promise.all(times(5, () => shop.send(ANN)));
    await stack.sql('UPDATE emails SET bytes = $2 WHERE account_id = $1', [shop.id, 35 * MB]);
    const groups = await groupsOf(findEmailsNaming(db, shop.id, ann));
    expect(groups.map(({ length }) => length)).toEqual([2, 2, 1]);
  });

  test('that is not confirmed passes over an email that the person has sent meanwhile', async () => {
    const toHer = await shop.send(ANN);
    expect(await isAuthorOfAny(db, shop.id, ann)).toBe(false);
    await shop.send('help@example.test', { reply_to: ANN });
    expect(await isAuthorOfAny(db, shop.id, ann)).toBe(true);
    const groups = findEmailsNaming(db, shop.id, ann, { withAuthored: false });
    expect(await groupsOf(groups)).toEqual([[toHer]]);
  });

  test('reads only the ids of many letters and recipients, and counts each once', async () => {
    const fields = { agent: ANN };
    const { id } = await shop.paper.letter(person(1), { fields, sendAt: LATER });
    await copyLetter(db, id, 1500, { dueIn: '30 days' });
    const listed = [...times(1200, () => person(1, { fields })), person(2, { fields })];
    await shop.paper.campaign(listed, { sendAt: LATER });
    const erasure = { email: ANN, recipient: person(1) };
    const counts = { letters: 2701, stopped: 2701, lettersKept: 1, recipients: 1201 };

    const report = new ErasureReport();
    await previewErasure(db, shop.id, readErasure(erasure), report);
    expect(report).toMatchObject(counts);
    expect(most.read).toBeLessThan(MB / 4);
    expect((await shop.erase(erasure)).body.data).toMatchObject(counts);
  });

  test('reads 10,000 keys at a time, and misses none', async () => {
    await stack.sql(
      `INSERT INTO idempotency_keys (account_id, route, key, fingerprint, request_id, resource_ids)
       SELECT $1, route, concat(n, ' ', $2::text), '', gen_random_uuid(), '{}'
       FROM generate_series(1, 3400) n, unnest('{a,b,c}'::text[]) route`,
      [shop.id, ANN],
    );
    let count = 0;
    for await (const keys of findKeysHolding(db, shop.id, ANN)) count += keys.length;
    expect([count, most.rows]).toEqual([10_200, 10_000]);
  });

  test('holds the ids of 20,000 events at a time, and misses none', async () => {
    await stack.sql(
      `INSERT INTO webhook_bundles (id, account_id, payload, deliveries, created_at)
       SELECT gen_random_uuid(), $1, '{"data":{"to":"ann"}}', 0, now() FROM generate_series(1, 20001)`,
      [shop.id],
    );
    await rewriteEvents(db, [shop.id], { texts: ['"to"'] }, () => ({ to: 'nobody' }));
    expect(most.rows).toBe(20_000);
    const left = `SELECT FROM webhook_bundles WHERE account_id = $1 AND payload LIKE '%ann%'`;
    expect(await stack.sql(left, [shop.id])).toEqual([]);
  });

  test('takes the address out of a large file and a large body', async () => {
    const textWith = (address) => `Zoë,${address}\r\n`.repeat(20_000);
    const content = Buffer.from(textWith(ANN)).toString('base64');
    const id = await shop.send([ANN, 'ben@example.test'], {
      text: textWith(ANN),
      attachments: [{ filename: 'people.csv', content }],
    });
    await shop.erase({ email: ANN });
    const redacted = textWith('erased@erased.invalid');
    expect((await shop.email(id)).text === redacted).toBe(true);
    expect((await openConsole(`emails/${id}/files/0`)).text === redacted).toBe(true);
  });
});

test('long texts and whole messages go to a thread, and short texts do not', async () => {
  const run = jest.spyOn(ThreadPool.prototype, 'run').mockResolvedValue([] as never);
  const files = [{ contentId: 'logo' }];
  const readAll = async (text) => [
    await offLoop.withoutMentionsFor(shop.id, text, ann),
    await offLoop.redactTextFor(shop.id, Buffer.from(text), ann),
    await offLoop.shownFilesFor(shop.id, text, files),
    await offLoop.textFromHtmlFor(shop.id, text),
  ];
  const redacted = 'erased@erased.invalid cid:logo';
  const short = `${ANN} cid:logo`;
  expect(await readAll(short)).toEqual([redacted, Buffer.from(redacted), files, short]);
  expect(run).not.toHaveBeenCalled();

  run.mockImplementation(async (_, name) => (name === 'redactedText' ? undefined : []) as never);
  await readAll(' '.repeat(MB));
  await offLoop.attachmentsFor(shop.id, Buffer.alloc(1));
  run.mockResolvedValue(undefined as never);
  await offLoop.redactMessageFor(shop.id, Buffer.alloc(1), ann);
  await readMailOffLoop(Buffer.alloc(1), ANN);
  expect(run).toHaveBeenCalledTimes(7);
});

test('a short email with very long names is built on a thread', async () => {
  const run = jest.spyOn(ThreadPool.prototype, 'run').mockResolvedValue('On a thread' as never);
  const compose = (name: string) => {
    const from = { name, address: ANN };
    const many = times(50, () => from);
    const fields = { messageId: ANN, date: new Date(), from, to: many, cc: many, replyTo: many };
    const content = { subject: 'Hi', html: null, text: 'Hi', headers: {}, attachments: [] };
    return offLoop.composeFor(shop.id, { ...fields, ...content }, () => false);
  };
  expect(Buffer.isBuffer(await compose('Zoë'))).toBe(true);
  expect(await compose('Zoë '.repeat(200))).toBe('On a thread');
  run.mockRestore();
});

test('a list of emails ends early once it holds 4 MB, and goes on from there', async () => {
  const ids = await sendWide();
  const pages = [(await shop.get('/emails?limit=100')).body];
  while (pages.at(-1).has_more)
    pages.push((await shop.get(`/emails?limit=100&after=${pages.at(-1).data.at(-1).id}`)).body);
  expect(pages.map(({ data }) => data.length)).toEqual([35, 35, 30]);
  expect(pages.flatMap(({ data }) => data.map(({ id }) => id)).reverse()).toEqual(ids);
});

test('a preview that is built in pieces is whole, and every tag in it is disarmed', async () => {
  const image = Buffer.alloc(2 * MB + 1, 'image').toString('base64');
  const pageWith = (tag, url) =>
    `<img src="${url}">${`<${tag} a>€😀`.repeat(30_000)}<img src="${url}">`;
  const id = await shop.send(ANN, {
    html: pageWith('link', 'cid:logo'),
    attachments: [{ filename: 'logo.png', content_id: 'logo', content: image }],
  });
  const { text } = await openConsole(`emails/${id}/html`);
  const expected = pageWith('meta', `data:image/png;base64,${image}`);
  expect(text === `<!doctype html><base target="_blank">${expected}`).toBe(true);
});

test("a campaign's batches are stored 5,000 at a time", async () => {
  const { id } = await shop.paper.campaign(people(1), { sendAt: LATER });
  const ids = times(10_001, () => newId());
  const campaign = { id, accountId: shop.id, sendAt: new Date(LATER), batchSize: 2 };
  await insertBatches(db, campaign, ids, 20_001);
  expect(most.written).toBeLessThan(MB);
  const stored = await stack.sql('SELECT size FROM batches WHERE id = ANY ($1) ORDER BY id', [ids]);
  expect(stored.map(({ size }) => size)).toEqual([...times(10_000, () => 2), 1]);
});

test('a campaign holds 10,000 stopped ids in memory, and leaves out those that follow too', async () => {
  const { id, listId } = await shop.paper.campaign(people(3), { sendAt: LATER });
  const listed = await stack.sql('SELECT id FROM recipients WHERE list_id = $1', [listId]);
  async function* stoppedIds() {
    yield [listed[0].id];
    for (let group = 0; group < 20; group++) yield times(2000, () => newId());
    yield [listed[1].id];
  }
  const client = await stack.pool.connect();
  const tx: any = {
    async query(text, values = []) {
      most.written = Math.max(most.written, JSON.stringify(values).length);
      return (await client.query(text, values)).rows;
    },
  };
  try {
    await client.query('BEGIN');
    await client.query('SET CONSTRAINTS ALL DEFERRED');
    await client.query('DELETE FROM unindexed_campaigns');
    const campaign = { id, listId, accountId: shop.id, sendAt: null, batchSize: 9, dedupe: null };
    const { intake } = await freezeLetters(tx, campaign, stoppedIds());
    expect([intake.imported, intake.doNotMail].map(Number)).toEqual([1, 2]);
    expect(most.written).toBeLessThan(MB / 2);
  } finally {
    await client.query('ROLLBACK');
    client.release();
  }
});

test('the returned addresses of one building are read 5,000 at a time', async () => {
  const flat = { company: null, country: 'US', ...person(1), addressLine2: 'Apt 5001' };
  const [key] = new Likeness(flat).lookupKeys(shop.id, 'address');
  await stack.sql(
    `WITH entry AS (
       INSERT INTO returned_addresses (id, account_id, address_key, name, address_line1, address_line2,
         city, state, postal_code, country, letter_id, returned_at)
       SELECT lpad(n::text, 32, '0')::uuid, $1, gen_random_uuid(), 'Tenant', $3, 'Apt ' || n, $4, $5, $6, 'US', $1, now()
       FROM generate_series(1, 5001) n RETURNING id)
     INSERT INTO returned_address_keys SELECT $2, id FROM entry`,
    [shop.id, key, flat.addressLine1, flat.city, flat.state, flat.postalCode],
  );
  const found = await findReturned(db, shop.id, [{ ...flat, addressKey: newId() }]);
  expect(found.map(({ entry }) => entry.addressLine2)).toEqual(['Apt 5001']);
  expect(most.rows).toBe(5000);
});

test('left-out rows of many files share at most 1,000 columns, and lose no cell', async () => {
  const { id } = await shop.paper.campaign(people(1), { sendAt: LATER });
  await stack.sql(
    `INSERT INTO left_out_rows (id, account_id, campaign_id, number, reason, headers, cells)
     SELECT gen_random_uuid(), $1, $2, file, 'hidden', array_agg(concat(file, ' ', n)), jsonb_agg('cell'::text)
     FROM generate_series(1, 120) file, generate_series(1, 50) n GROUP BY file`,
    [shop.id, id],
  );
  const { text } = await openConsole(`campaigns/${id}/left-out.csv`);
  expect(text.split('\r\n')[0].split(',')).toHaveLength(1002);
  expect(text.match(/cell/g)).toHaveLength(120 * 50);
});

test.each([
  ['marks of returned letters', 'sent', 'returned'],
  ['cancels of letters', null, 'cancel'],
  ['retries of letters', 'canceled', 'retry'],
])('%s leave the rest of the pool to their account while they wait', async (_, status, action) => {
  const campaign = await shop.paper.campaign(people(20), { sendAt: LATER });
  const letters = await shop.paper.letters(campaign);
  await stack.sql(
    `UPDATE letters SET status = $2, error = CASE $2::text WHEN 'canceled' THEN 'Canceled' END WHERE campaign_id = $1`,
    [campaign.id, status],
  );
  const holder = await stack.pool.connect();
  await holder.query('BEGIN');
  await holder.query('SELECT FROM campaigns WHERE id = $1 FOR UPDATE', [campaign.id]);
  const marks = Promise.all(
    letters.map(({ id }) => shop.post(`/api/v1/letters/${id}/${action}`, {})),
  );
  const countWaiting = async () =>
    (
      await stack.sql(
        `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`,
      )
    ).length;
  try {
    await until(async () => (await countWaiting()) >= 1);
    expect((await shop.get('/api/v1/lists')).status).toBe(200);
    expect(await countWaiting()).toBe(1);
  } finally {
    await holder.query('COMMIT');
    holder.release();
  }
  expect((await marks).map(({ status }) => status)).toEqual(times(20, () => 200));
});
