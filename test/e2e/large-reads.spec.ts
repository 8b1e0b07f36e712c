// Work whose size an account chooses: what one statement gives, and what stays off the event loop.
import * as offLoop from '../../dist/libs/email/mime/off-loop.js';
import { readMailOffLoop } from '../../dist/libs/email/reports/mail/off-loop.js';
import { AddressMatcher } from '../../libs/email/messages/erasure/address-matcher.js';
import {
  findEmailsNaming,
  isAuthorOfAny,
} from '../../libs/email/messages/erasure/sql/find-emails-naming.js';
import { insertBatches } from '../../libs/paper/letters/sql/insert-batches.js';
import { ThreadPool } from '../../libs/platform/concurrency/index.js';
import { newId } from '../../libs/platform/ids/index.js';
import { scanIds } from '../../libs/platform/paging/index.js';
import { previewErasure } from '../../libs/privacy/erasure-preview.js';
import { readErasure } from '../../libs/privacy/erasure-request.js';
import { ErasureReport } from '../../libs/privacy/erasure.dto.js';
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
  expect(pages.map(({ data }) => data.length)).toEqual([40, 40, 20]);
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

test('marks of returned letters leave the rest of the pool to their account while they wait', async () => {
  const campaign = await shop.paper.campaign(people(20), { sendAt: LATER });
  const letters = await shop.paper.letters(campaign);
  await stack.sql(`UPDATE letters SET status = 'sent' WHERE campaign_id = $1`, [campaign.id]);
  const holder = await stack.pool.connect();
  await holder.query('BEGIN');
  await holder.query('SELECT FROM campaigns WHERE id = $1 FOR UPDATE', [campaign.id]);
  const marks = Promise.all(
    letters.map(({ id }) => shop.post(`/api/v1/letters/${id}/returned`, {})),
  );
  const countWaiting = async () =>
    (
      await stack.sql(
        `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`,
      )
    ).length;
  try {
    await until(async () => (await countWaiting()) >= 2);
    expect((await shop.get('/api/v1/lists')).status).toBe(200);
    expect(await countWaiting()).toBe(2);
  } finally {
    await holder.query('COMMIT');
    holder.release();
  }
  expect((await marks).map(({ status }) => status)).toEqual(times(20, () => 200));
});
