import { mkdirSync, readdirSync, renameSync } from 'node:fs';
import { getPriority } from 'node:os';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { readRejected } from '#paper/recipients';
import { startStack, until } from '../support/index.js';
import {
  dataOf,
  manifestsIn,
  namesIn,
  namesOf,
  PaperClient,
  people,
  person,
} from '../support/paper.js';
import { filesOpenIn, processes } from '../support/processes.js';
import { blackPng, letterheadPdf } from '../support/sample-files.js';

jest.setTimeout(240_000);
const PATIENT = { timeout: 120_000, interval: 100 };

// No count sees the copies that `offset` makes, which leaves this to the clock.
const LIQUID_SPINS = `{% assign all = (1..900000) %}{% for i in (1..99000) %}{% for j in all offset: 1 limit: 1 %}{% endfor %}{% endfor %}`;
// Typst takes very long to break this paragraph into lines.
const SPINS = `\n\na{% for i in (1..95000) %}\u202f {% endfor %}b`;
// No line may end before "!", and Typst aborts on a line whose 65,536th byte is inside a character.
const CRASHES = `\n\naaaa{% for i in (1..15000) %}\u202f !{% endfor %}b`;
const onlyIfMarked = (liquid) => `Dear {{ name }}{% if mark == "x" %}${liquid}{% endif %}`;
const marked = (n) => person(n, { fields: { mark: 'x' } });

let stack, uploads, a, b;
beforeAll(async () => {
  stack = await startStack({
    env: ({ folder }) => {
      mkdirSync((uploads = join(folder, 'uploads')), { recursive: true });
      return { TMPDIR: uploads };
    },
  });
});
beforeEach(async () => {
  [a, b] = [new PaperClient(await stack.account()), new PaperClient(await stack.account())];
});
afterAll(() => stack?.stop());

function formOf(parts: Record<string, string | Buffer>) {
  const form = new FormData();
  for (const [name, value] of Object.entries(parts)) {
    if (typeof value === 'string') form.set(name, value);
    else form.set(name, new Blob([value]), name);
  }
  return form;
}

const csvOf = (rows: string[]) =>
  Buffer.from(
    `Name,Address,City,State,ZIP\n${rows.map((row) => `${row},Burlington,VT,05401`).join('\n')}`,
  );
const newList = async (client) => (await client.post('lists', { name: 'List' })).id;
const importInto = (client, listId, file = csvOf(['Ann Lee,1 Main St'])) =>
  client.account.post(`/api/v1/lists/${listId}/imports`, formOf({ file }));
const pressesOf = ({ pid }) => processes().filter(({ parent }) => parent === pid);

test("endless letters and proofs hold up no other account's, and end with their app", async () => {
  const templateId = await a.template({ body: onlyIfMarked(SPINS) });
  const { id } = await a.post('recipients', { ...marked(1), listId: await newList(a) });
  const proof = () => a.account.get(`/api/v1/templates/${templateId}/proof?recipientId=${id}`);
  let answered = 0;
  for (let count = 0; count < 4; count++)
    proof().then(
      () => answered++,
      () => undefined,
    );
  const endless = [];
  for (let count = 0; count < 4; count++)
    endless.push(await a.campaign([marked(1)], { templateId }));
  const apps = [stack.apis[0], stack.workers[0]];
  const spinning = () => apps.flatMap(pressesOf).filter(({ seconds }) => seconds >= 2);
  await until(() => spinning().length === 4, PATIENT);
  const pids = spinning().map(({ pid }) => pid);
  const stillThere = () => processes().filter(({ pid }) => pids.includes(pid));

  const own = await b.template();
  expect((await b.account.get(`/api/v1/templates/${own}/proof`)).status).toBe(200);
  const campaign = await b.finished(await b.campaign(people(2), { templateId: own }), PATIENT);
  expect(namesIn(stack.printFolder, campaign)).toEqual(namesOf(people(2)));
  expect([answered, stillThere().length]).toEqual([0, 4]);
  await until(() => pids.every((pid) => getPriority(pid) >= 12), PATIENT);

  for (const { id } of endless) await a.post(`campaigns/${id}/cancel`);
  // Only the app is killed, and not its process group.
  for (const { pid } of apps) process.kill(pid, 'SIGKILL');
  const before = Math.max(0, ...stillThere().map(({ seconds }) => seconds));
  let most = before;
  await until(() => {
    most = Math.max(most, ...stillThere().map(({ seconds }) => seconds));
    return stillThere().length === 0;
  }, PATIENT);
  expect(most - before).toBeLessThanOrEqual(1);
  await Promise.all(apps.map((app) => app.restart()));
});

test('a body that spins is refused when it is saved', async () => {
  await expect(a.template({ body: LIQUID_SPINS })).rejects.toThrow(
    /422.* 3 seconds of processor time/,
  );
});

test('seven letters that crash a press fail alone, and the rest print', async () => {
  const templateId = await a.template({ body: onlyIfMarked(CRASHES) });
  const recipients = people(20).map((one, index) => (index % 3 === 0 ? marked(index + 1) : one));
  const campaign = await a.finished(await a.campaign(recipients, { templateId }), PATIENT);
  expect(namesIn(stack.printFolder, campaign)).toEqual(
    namesOf(recipients.filter(({ fields }) => !fields)),
  );
  expect((await a.letters(campaign, 'status=failed')).map(({ error }) => error)).toEqual(
    Array(7).fill(expect.stringContaining('It could not be rendered')),
  );
  expect(stack.workers[0].output).not.toContain('panicked');
});

test('a batch holds at most 4 MB of fields, and a few wide rows leave it whole', async () => {
  const sizesOf = async (recipients) => {
    const campaign = await a.finished(await a.campaign(recipients), PATIENT);
    expect(namesIn(stack.printFolder, campaign)).toEqual(namesOf(recipients));
    const sizes = manifestsIn(stack.printFolder, campaign).map(({ letters }) => letters.length);
    return sizes.sort((one, other) => other - one);
  };
  const widen = (one) => ({ ...one, fields: { notes: 'x'.repeat(90_000) } });
  expect(await sizesOf(people(100).map(widen))).toEqual([46, 46, 8]);
  expect(await sizesOf(people(100).map((one, at) => (at < 5 ? widen(one) : one)))).toEqual([100]);
});

test('a letterhead that unpacks to gigabytes is refused, and its press is stopped on the way', async () => {
  const packed = deflateSync(deflateSync(Buffer.alloc(1500e6, ' '), { level: 1 }));
  const letterhead = Buffer.concat([
    Buffer.from(`%PDF-1.7
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R>> endobj
4 0 obj <</Filter[/FlateDecode/FlateDecode]/Length ${packed.length}>> stream\n`),
    packed,
    Buffer.from('\nendstream endobj\ntrailer <</Root 1 0 R>>\n%%EOF'),
  ]);
  let answer;
  void a.account
    .post('/api/v1/templates', formOf({ name: 'A', body: 'Text', letterhead }))
    .then((given) => (answer = given));
  let peak = 0;
  await until(() => {
    peak = Math.max(peak, ...pressesOf(stack.apis[0]).map(({ megabytes }) => megabytes));
    return answer;
  }, PATIENT);
  expect([answer.status, answer.body.error.message]).toEqual([
    422,
    'letterhead: It needs more than 512 MB of memory',
  ]);
  expect(peak).toBeLessThan(1000);
});

test('letters far longer than their template suggests all print, in as many batches as it takes', async () => {
  const body = '{{ name }}{% for i in (1..lines) %}\n\nA{% endfor %}';
  const recipients = people(100).map((one) => ({ ...one, fields: { lines: 1300 } }));
  const made = await a.campaign(recipients, { templateId: await a.template({ body }) });
  const before = (await a.get(`campaigns/${made.id}/batches`)).length;
  const campaign = await a.finished(made, PATIENT);
  expect(campaign.status).toBe('completed');
  expect(namesIn(stack.printFolder, campaign)).toEqual(namesOf(recipients));
  expect(await a.letters(campaign, 'status=failed')).toEqual([]);
  expect(manifestsIn(stack.printFolder, campaign).length).toBeGreaterThan(before);
});

test("one account's stalled imports leave a place for another's, and no file outlives the API", async () => {
  const lists = await Promise.all([a, a, a].map(newList));
  const [api] = stack.apis;
  const holder = await stack.pool.connect();
  try {
    await holder.query('BEGIN');
    await holder.query('SELECT FROM lists WHERE id = ANY ($1) FOR UPDATE', [lists]);
    const stalled = Promise.allSettled(lists.map((id) => importInto(a, id)));
    await until(() => filesOpenIn(uploads, api.pid).length === 3);
    expect(dataOf(await importInto(b, await newList(b))).imported).toBe(1);
    await api.kill();
    await stalled;
    expect(readdirSync(uploads)).toEqual([]);
  } finally {
    await holder.query('ROLLBACK');
    holder.release();
    await api.restart();
  }
});

test('wide rejected rows are read a few at a time, and the download has them all', async () => {
  const rows = Array.from({ length: 20 }, (_, index) => `${'x'.repeat(90_000)},${index} Main St`);
  const listId = await newList(a);
  const { id } = dataOf(await importInto(a, listId, csvOf(['Ann Lee,1 Main St', ...rows])));
  expect(await readRejected({ query: stack.sql.bind(stack) }, id, 0)).toHaveLength(3);
  const { text } = await a.account.get(`/api/v1/lists/${listId}/imports/${id}/rejected.csv`);
  expect(text.match(/x{90000},\d+ Main St/g)).toEqual(rows);
});

test('an upload that cannot be stored is a 503, and the same request works later', async () => {
  const parts = { name: 'A', templateId: await a.template(), file: csvOf(['Ann Lee,1 Main St']) };
  const post = () => a.account.post('/api/v1/campaigns', formOf(parts), { key: 'once' });
  renameSync(uploads, `${uploads}.away`);
  const refused = await post().finally(() => renameSync(`${uploads}.away`, uploads));
  expect([refused.status, refused.body.error.message]).toEqual([
    503,
    expect.stringContaining('temporary folder'),
  ]);
  expect((await post()).status).toBe(201);
});

test('a do-not-mail entry is found among 12,000 for the same building', async () => {
  const flats = Array.from({ length: 12_000 }, (_, index) => `,1 Main St Apt ${index + 1}`);
  dataOf(await a.account.post('/api/v1/do-not-mail/imports', formOf({ file: csvOf(flats) })));
  const recipients = [1, 5000, 5001, 12_000, 12_001].map((flat) =>
    person(flat, { addressLine1: `Flat ${flat}`, addressLine2: '1 Main St Rear' }),
  );
  const preview = await a.post('campaigns/preview', {
    name: 'A',
    templateId: await a.template(),
    recipients,
  });
  expect(preview.skipped.map(({ row }) => row)).toEqual([1, 2, 3, 4]);
});

test('images and letterheads go once no template or letter needs them', async () => {
  const letterhead = letterheadPdf('us-letter', 'Acme');
  const newImage = () => a.post('images', formOf({ file: blackPng(8) }));
  const [printed, unused, undeleted] = [await newImage(), await newImage(), await newImage()];
  const { id: templateId } = await a.post(
    'templates',
    formOf({ name: 'A', body: printed.markdown, letterhead }),
  );
  const campaign = await a.finished(await a.campaign(people(1), { templateId }));
  dataOf(
    await a.account.patch(`/api/v1/templates/${templateId}`, formOf({ body: 'Text', letterhead })),
  );
  for (const { id } of [printed, unused]) dataOf(await a.account.delete(`/api/v1/images/${id}`));

  const own = 'FROM letter_assets WHERE account_id = $1';
  const count = async (test) =>
    (await stack.sql(`SELECT ${own} AND ${test}`, [a.account.id])).length;
  async function aDayLater() {
    await stack.sql(
      `UPDATE letter_assets SET removal_due_at = now() WHERE removal_due_at IS NOT NULL`,
    );
    await stack.workers[0].restart();
    await until(async () => (await count('removal_due_at <= now()')) === 0);
    return (await stack.sql(`SELECT id, kind ${own} ORDER BY id`, [a.account.id])).map(
      ({ id, kind }) => (kind === 'image' ? id : kind),
    );
  }
  await stack.workers[0].restart();
  await until(async () => (await count('removal_due_at > now()')) === 3);

  expect(await aDayLater()).toEqual([printed.id, undeleted.id, 'letterhead', 'letterhead']);
  const [letter] = await a.letters(campaign);
  expect((await a.account.get(`/api/v1/letters/${letter.id}/pdf`)).status).toBe(200);

  await stack.sql('UPDATE letters SET content_removed_at = now() WHERE id = $1', [letter.id]);
  expect(await aDayLater()).toEqual([undeleted.id, 'letterhead']);
  expect((await a.account.get(`/api/v1/templates/${templateId}/proof`)).status).toBe(200);
});

test('a new sendAt, a cancel and a retry each reach all of 4,100 batches', async () => {
  const body = `Text{% if false %}${'{% pagebreak %}'.repeat(300)}{% endif %}`;
  const [first, second] = [1, 2].map((days) => new Date(Date.now() + days * 86_400_000));
  const templateId = await a.template({ body });
  const { id } = await a.campaign(people(4100), { templateId, sendAt: first });
  const batches = () =>
    stack.sql(
      `SELECT state, due_at, count(halt)::integer AS halted, count(*)::integer
       FROM batches JOIN handovers USING (id) WHERE campaign_id = $1 GROUP BY 1, 2`,
      [id],
    );
  const waiting = [{ state: 'queued', due_at: second, halted: 0, count: 4100 }];

  dataOf(await a.account.patch(`/api/v1/campaigns/${id}`, { sendAt: second }));
  expect(await batches()).toEqual(waiting);
  await a.post(`campaigns/${id}/cancel`);
  expect(await batches()).toEqual([{ ...waiting[0], state: 'canceled' }]);
  await a.post(`campaigns/${id}/retry`);
  expect(await batches()).toEqual(waiting);
});
