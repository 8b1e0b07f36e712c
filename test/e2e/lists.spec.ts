import { mkdirSync, readdirSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { startStack, until } from '../support/index.js';
import { filesOpenIn } from '../support/processes.js';

let stack, account, uploads;
beforeAll(async () => {
  stack = await startStack({
    apis: 2,
    workers: 0,
    env: ({ folder }) => {
      mkdirSync((uploads = join(folder, 'uploads')), { recursive: true });
      return { TMPDIR: uploads, DATABASE_POOL_SIZE: '4' };
    },
  });
  account = await stack.account();
});
afterAll(() => stack?.stop());

const openUploads = () => stack.apis.flatMap(({ pid }) => filesOpenIn(uploads, pid)).length;

const HEADER = 'Name,Address,City,State,ZIP';
const ann = {
  name: 'Ann Lee',
  addressLine1: '1 Main St',
  city: 'Norwich',
  state: 'VT',
  postalCode: '05055',
};
const people = (count: number) =>
  [HEADER, ...Array.from({ length: count }, (_, n) => `P ${n},${n} Main St,Norwich,VT,05055`)].join(
    '\n',
  );

const newList = async () => (await account.post('/api/v1/lists', { name: 'Spring' })).body.data.id;
const countOf = async (id: string) =>
  (await account.get(`/api/v1/lists/${id}`)).body.data.recipientCount;
const storedIn = async (id: string) =>
  (await stack.sql('SELECT id FROM recipients WHERE list_id = $1', [id])).length;

function formOf(content: string | Buffer, fields = {}) {
  const form = new FormData();
  form.set('file', new Blob([content]), 'list.csv');
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  return form;
}

const importInto = (id: string, content: string | Buffer, fields = {}, api = 0) =>
  account.post(`/api/v1/lists/${id}/imports`, formOf(content, fields), { api: stack.apis[api] });

test('a recipient is normalised, changed, counted and deleted', async () => {
  const listId = await newList();
  const created = await account.post('/api/v1/recipients', {
    listId,
    ...ann,
    state: 'Vermont',
    postalCode: '050551234',
    fields: { a: 1, b: 'x' },
  });
  expect(created).toMatchObject({
    status: 201,
    body: { data: { state: 'VT', postalCode: '05055-1234', country: 'US', fields: { a: 1 } } },
  });
  const path = `/api/v1/recipients/${created.body.data.id}`;

  await account.patch(path, { name: 'Bob Lee', fields: { a: null, c: 'y' } });
  expect((await account.get(path)).body.data.fields).toEqual({ b: 'x', c: 'y' });
  const again = await account.post('/api/v1/recipients', {
    listId,
    ...ann,
    name: 'BOB LEE',
    dedupe: 'person',
  });
  expect([again.status, again.body.data.id, await countOf(listId)]).toEqual([
    200,
    created.body.data.id,
    1,
  ]);

  const foreign = await account.patch(path, { city: 'München', state: null });
  expect([foreign.status, foreign.body.error.message]).toEqual([
    422,
    expect.stringContaining('country'),
  ]);
  await account.delete(path);
  expect([(await account.get(path)).status, await countOf(listId)]).toEqual([404, 0]);
});

test('a field keeps its meaning until its value is changed', async () => {
  const id = await newList();
  const csv = `${HEADER},Due,Owed,Paid,Rate\nAnn,1 Main St,Norwich,VT,05055,05/03/2027,$5,No,2%`;
  await importInto(id, csv, { dateOrder: 'dmy' });
  const [{ id: recipientId }] = (await account.get(`/api/v1/recipients?listId=${id}`)).body.data;
  const path = `/api/v1/recipients/${recipientId}`;

  const lines = [{ item: 'Pen', price: 1.1 }];
  await account.patch(path, {
    fields: { due: '05/03/2027', owed: '$7', paid: null, rate: 3, lines },
  });
  const { fields, meanings } = (await account.get(path)).body.data;
  expect(fields).toEqual({ due: '05/03/2027', owed: '$7', rate: 3, lines });
  expect(meanings).toEqual({ due: { date: '2027-03-05' }, owed: { number: '7' } });
  await account.patch(path, { fields: null });
  expect((await account.get(path)).body.data).not.toHaveProperty('meanings');
});

test("an import pages in the file's order, and goes with its list", async () => {
  const id = await newList();
  const mapping = JSON.stringify({ name: 'Who' });
  const { status, body } = await importInto(id, people(3).replace('Name', 'Who'), { mapping });
  expect([status, body.data]).toMatchObject([
    201,
    { total: 3, imported: 3, duplicates: 0, rejected: [], repaired: [] },
  ]);

  const first = (await account.get(`/api/v1/recipients?listId=${id}&limit=2`)).body;
  const second = (await account.get(`/api/v1/recipients?listId=${id}&cursor=${first.nextCursor}`))
    .body;
  expect([...first.data, ...second.data].map(({ name }) => name)).toEqual(['P 0', 'P 1', 'P 2']);
  expect((await importInto(id, people(3))).body.data).toMatchObject({ imported: 3, duplicates: 3 });
  expect((await account.patch(`/api/v1/lists/${id}`, { name: 'Autumn' })).body.data).toMatchObject({
    name: 'Autumn',
    recipientCount: 6,
  });

  await account.delete(`/api/v1/lists/${id}`);
  expect(await storedIn(id)).toBe(0);
});

test.each(['person', 'address'])(
  'racing retries with dedupe %s add each row once',
  async (dedupe) => {
    const listId = await newList();
    const single = { listId, ...ann, name: 'P 1', dedupe };
    const answers = await Promise.all(
      [0, 1, 0, 1].flatMap((api) => [
        importInto(listId, people(1500), { dedupe }, api),
        account.post('/api/v1/recipients', single, { api: stack.apis[api] }),
      ]),
    );
    expect(answers.filter(({ status }) => status > 201)).toEqual([]);
    expect([await countOf(listId), await storedIn(listId)]).toEqual([1500, 1500]);
  },
);

test('a file that fails on its last row stores nothing', async () => {
  const id = await newList();
  const { status, body } = await importInto(id, `${people(3000)}\n"Ann`);
  expect([status, body.error.message]).toEqual([422, expect.stringContaining('row 3002')]);
  expect([await countOf(id), await storedIn(id)]).toEqual([0, 0]);
});

test('imports that wait leave the pool to other requests', async () => {
  const ids = await Promise.all(Array.from({ length: 6 }, newList));
  const holder = await stack.pool.connect();
  await holder.query('BEGIN; LOCK recipients');
  const waiting = Promise.all(ids.map((id) => importInto(id, people(5))));
  try {
    await until(
      async () =>
        openUploads() === 6 &&
        (await stack.sql('SELECT FROM pg_locks WHERE NOT granted')).length > 0,
    );
    expect(await countOf(ids[0])).toBe(0);
  } finally {
    await holder.query('ROLLBACK');
    holder.release();
  }
  expect((await waiting).map(({ body }) => body.data.imported)).toEqual([5, 5, 5, 5, 5, 5]);
});

test('rejected rows download with formulas as text, ready to correct and import', async () => {
  const id = await newList();
  const { data } = (await importInto(id, `${HEADER},Note\nZoë,1 Main St,,VT,05055,=1+1\n`)).body;
  const csv = await account.get(`/api/v1/lists/${id}/imports/${data.id}/rejected.csv`);
  expect(Buffer.from(csv.bytes).toString()).toBe(
    `\ufeffRejected row,Rejected because,${HEADER},Note\r\n2,city is missing,Zoë,1 Main St,,VT,05055,"'=1+1"\r\n`,
  );
  await importInto(id, csv.text.replace(',,VT', ',Norwich,VT'));
  expect((await account.get(`/api/v1/recipients?listId=${id}`)).body.data).toMatchObject([
    { name: 'Zoë', fields: { note: '=1+1' } },
  ]);
});

test('bad uploads are refused by name and leave no file behind', async () => {
  const id = await newList();
  const path = `/api/v1/lists/${id}/imports`;
  const torn = '--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\nName';
  const answers = [
    await account.post(path, {}),
    await importInto(id, people(1), { mapping: '{' }),
    await importInto(id, people(1), { dedupe: 'yes' }),
    await importInto(id, Buffer.alloc(100 * 2 ** 20 + 1)),
    await account.post(path, torn, {
      headers: { 'content-type': 'multipart/form-data; boundary=b' },
    }),
  ];
  expect(answers.map(({ status, body }) => [status, body.error.details?.[0].field])).toEqual([
    [422, 'file'],
    [422, 'mapping'],
    [422, 'dedupe'],
    [413, 'file'],
    [400, undefined],
  ]);
  expect([readdirSync(uploads), openUploads()]).toEqual([[], 0]);
});

test('an upload that the client abandons stores nothing and leaves no file behind', async () => {
  const id = await newList();
  const headers = {
    'x-api-key': account.apiKey,
    'content-type': 'multipart/form-data; boundary=b',
  };
  const upload = request(`${stack.url}/api/v1/lists/${id}/imports`, { method: 'POST', headers });
  upload.on('error', () => undefined);
  upload.write(
    `--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n${people(50)}`,
  );
  // With no name even while it is written, it cannot outlive a process that is killed.
  await until(() => openUploads() === 1 && readdirSync(uploads).length === 0);
  upload.destroy();
  await until(() => openUploads() === 0);
  expect(await storedIn(id)).toBe(0);
});

test('the do-not-mail list takes people, addresses and files, each once', async () => {
  const own = await stack.account();
  const path = '/api/v1/do-not-mail';
  const person = await own.post(path, { ...ann, reason: 'Asked' });
  const again = await own.post(path, { ...ann, addressLine1: '1 MAIN STREET' });
  expect([person.status, again.status, again.body.data]).toEqual([201, 200, person.body.data]);

  const file = 'Address,City,State,ZIP\n1 Main St,Norwich,VT,5055\n1 Main Street,Norwich,VT,05055';
  expect((await own.post(`${path}/imports`, formOf(file))).body.data).toMatchObject({
    imported: 1,
    duplicates: 1,
  });
  expect((await own.get(path)).body.data.map(({ scope }) => scope)).toEqual(['address', 'person']);
  await own.delete(`${path}/${person.body.data.id}`);
  expect((await own.get(path)).body.data).toHaveLength(1);
});

describe('a list of 500,000 recipients', () => {
  const refusal = expect.stringContaining('at most 500,000 recipients');
  async function listCountedAs(count: number) {
    const listId = await newList();
    await importInto(listId, people(2));
    await stack.sql('UPDATE lists SET recipient_count = $2 WHERE id = $1', [listId, count]);
    return listId;
  }

  test('takes no more, and nothing of a file that does not fit', async () => {
    const listId = await listCountedAs(499_999);
    const add = () => account.post('/api/v1/recipients', { listId, ...ann });
    expect(await importInto(listId, people(2))).toMatchObject({ status: 422, text: refusal });
    expect((await add()).status).toBe(201);
    expect(await add()).toMatchObject({ status: 422, text: refusal });
    expect([await countOf(listId), await storedIn(listId)]).toEqual([500_000, 3]);
  });

  test('that was stored with more can be read, shortened and sent, but not previewed', async () => {
    const listId = await listCountedAs(500_002);
    const letter = { name: 'Letter', body: 'Hello', returnAddress: ann };
    const templateId = (await account.post('/api/v1/templates', letter)).body.data.id;
    const campaign = { name: 'Spring', templateId, listId };
    const [first] = (await account.get(`/api/v1/recipients?listId=${listId}`)).body.data;
    await account.delete(`/api/v1/recipients/${first.id}`);
    expect(await countOf(listId)).toBe(500_001);
    const preview = await account.post('/api/v1/campaigns/preview', campaign);
    expect(preview).toMatchObject({ status: 422, text: refusal });
    expect((await account.post('/api/v1/campaigns', campaign)).status).toBe(201);
  });
});

test("another account's ids are unknown", async () => {
  const listId = await newList();
  const list = `/api/v1/lists/${listId}`;
  const past = `${list}/imports/${(await importInto(listId, people(1))).body.data.id}`;
  const recipient = `/api/v1/recipients/${(await account.post('/api/v1/recipients', { listId, ...ann })).body.data.id}`;
  const entry = `/api/v1/do-not-mail/${(await account.post('/api/v1/do-not-mail', ann)).body.data.id}`;

  const other = await stack.account();
  const answers = await Promise.all([
    ...[
      list,
      recipient,
      entry,
      past,
      `${past}/rejected.csv`,
      `${list}/imports`,
      `/api/v1/recipients?listId=${listId}`,
    ].map((path) => other.get(path)),
    ...[list, recipient, entry].map((path) => other.delete(path)),
    ...[list, recipient].map((path) => other.patch(path, { name: 'x' })),
    other.post(`${list}/imports`, formOf(people(1))),
    other.post('/api/v1/recipients', { listId, ...ann }),
  ]);
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([404]));
  expect((await other.get('/api/v1/recipients')).body.data).toEqual([]);
  expect(await countOf(listId)).toBe(2);
});
