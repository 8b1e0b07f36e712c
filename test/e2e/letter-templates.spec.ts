import { startStack } from '../support/index.js';
import { blackPng, letterheadPdf } from '../support/sample-files.js';

const TEMPLATES = '/api/v1/templates';
const IMAGES = '/api/v1/images';
const ADDRESS = {
  name: 'Acme',
  addressLine1: '9 Mill Road',
  city: 'Norwich',
  state: 'VT',
  postalCode: '05055',
};
const BASIC = { name: 'Offer', body: 'Dear {{ name }}, quote {{ code }}.' };

let stack, account, stranger;
beforeAll(async () => {
  stack = await startStack({ workers: 0 });
  [account, stranger] = await Promise.all([stack.account(), stack.account()]);
});
afterAll(() => stack?.stop());

function form(parts) {
  const data = new FormData();
  for (const [name, value] of Object.entries<any>(parts)) {
    if (Buffer.isBuffer(value)) data.append(name, new Blob([value]), `${name}.bin`);
    else data.append(name, typeof value === 'string' ? value : JSON.stringify(value));
  }
  return data;
}
async function create(path, body, client = account) {
  const answer = await client.post(path, body);
  expect(answer).toMatchObject({ status: 201 });
  return answer.body.data;
}
const proofOf = ({ id }, query = '') => account.get(`${TEMPLATES}/${id}/proof${query}`);
const refusal = (status, message) => ({
  status,
  body: { error: { message: expect.stringMatching(message) } },
});

test('a template is created, read, changed and deleted', async () => {
  const template = await create(TEMPLATES, { ...BASIC, returnAddress: ADDRESS });
  expect(template).toMatchObject({
    ...BASIC,
    paper: 'us-letter',
    duplex: false,
    color: false,
    useType: 'marketing',
    hasLetterhead: false,
    fields: ['name', 'code'],
    returnAddress: { ...ADDRESS, country: 'US' },
  });
  const path = `${TEMPLATES}/${template.id}`;
  expect((await account.get(path)).body.data).toEqual(template);

  await Promise.all(
    [{ duplex: true }, { body: '{{ a }}' }, { returnAddress: null }].map((change) =>
      account.patch(path, change),
    ),
  );
  expect((await account.get(path)).body.data).toMatchObject({
    name: 'Offer',
    duplex: true,
    fields: ['a'],
    returnAddress: null,
  });
  expect(await account.patch(path, { body: null })).toMatchObject(refusal(422, 'body'));

  expect((await account.delete(path)).body).toEqual({ data: { id: template.id, deleted: true } });
  expect((await account.get(path)).status).toBe(404);
});

test('templates are listed newest first, a page at a time', async () => {
  const client = await stack.account();
  for (const name of 'abc') await create(TEMPLATES, { ...BASIC, name }, client);
  const first = (await client.get(`${TEMPLATES}?limit=2`)).body;
  const second = (await client.get(`${TEMPLATES}?limit=2&cursor=${first.nextCursor}`)).body;
  expect([...first.data, ...second.data].map(({ name }) => name)).toEqual(['c', 'b', 'a']);
  expect(second.nextCursor).toBeNull();
});

test.each([
  [{ body: 'Hello\n\n{% if a %}' }, /^body: .*not closed \(line 3\)/],
  [{ body: 'Hello\n李' }, /^body: .*U\+674E.*\(line 2\)/],
  [{ body: ' ' }, /^body/],
  [{ body: 'x'.repeat(100_001) }, /^body/],
  [{ name: 7 }, /^name/],
  [{ paper: 'a5' }, /^paper/],
  [{ duplex: 'yes' }, /^duplex/],
  [{ letterhead: 'AAAA' }, /^letterhead/],
  [{ letterheadId: 'x' }, /^letterheadId/],
  [{ returnAddress: { ...ADDRESS, postalCode: '1' } }, /^returnAddress.postalCode/],
  [{ returnAddress: { ...ADDRESS, name: 'W'.repeat(40) } }, /^returnAddress: .*no room/],
])('bad template %# is refused, and nothing is stored', async (change, message) => {
  expect(await stranger.post(TEMPLATES, { ...BASIC, ...change })).toMatchObject(
    refusal(422, message),
  );
  expect((await stranger.get(TEMPLATES)).body.data).toEqual([]);
});

test('a PDF 2.0 letterhead is checked against the paper, printed, replaced and removed', async () => {
  const [a4, us] = [letterheadPdf('a4', 'Head'), letterheadPdf('us-letter', 'Head')];
  us.write('%PDF-2.0');
  const post = (letterhead) => account.post(TEMPLATES, form({ ...BASIC, letterhead }));
  expect(await post(a4)).toMatchObject(refusal(422, 'letterhead is 210 × 297 mm, but us-letter'));
  expect(await post(blackPng(8))).toMatchObject(refusal(422, 'letterhead: It is not a PDF'));
  expect(await post(Buffer.alloc(5 * 2 ** 20 + 1))).toMatchObject(refusal(413, 'letterhead'));

  const template = await create(
    TEMPLATES,
    form({ ...BASIC, letterhead: us, duplex: true, returnAddress: ADDRESS }),
  );
  expect(template).toMatchObject({ hasLetterhead: true, duplex: true, returnAddress: ADDRESS });
  expect((await proofOf(template)).text).toContain('Libertinus');

  const path = `${TEMPLATES}/${template.id}`;
  expect(await account.patch(path, { paper: 'a4' })).toMatchObject(refusal(422, 'letterhead is'));
  expect((await account.patch(path, form({ paper: 'a4', letterhead: a4 }))).status).toBe(200);
  expect((await account.patch(path, { letterhead: null })).body.data.hasLetterhead).toBe(false);
  expect((await proofOf(template)).text).not.toContain('Libertinus');
});

test('an image prints for its own account only, and is kept while a template shows it', async () => {
  expect(await account.post(IMAGES, form({ file: Buffer.from('text') }))).toMatchObject(
    refusal(422, '^file'),
  );
  expect(await account.post(IMAGES, {})).toMatchObject(refusal(422, 'file'));
  const image = await create(IMAGES, form({ file: blackPng(24) }));
  expect((await account.get(IMAGES)).body.data).toEqual([{ ...image, width: 24, height: 24 }]);

  const signed = { ...BASIC, body: `Yours,\n${image.markdown}` };
  const template = await create(TEMPLATES, signed);
  expect((await proofOf(template)).text).toMatch(/\/Width 24\b/);
  expect(await stranger.post(TEMPLATES, signed)).toMatchObject(refusal(422, /no image .*line 2/));

  const path = `${IMAGES}/${image.id}`;
  expect([(await stranger.get(path)).status, (await stranger.delete(path)).status]).toEqual([
    404, 404,
  ]);
  expect(await account.delete(path)).toMatchObject(refusal(409, template.id));
  await account.delete(`${TEMPLATES}/${template.id}`);
  expect([(await account.delete(path)).status, (await account.get(path)).status]).toEqual([
    200, 404,
  ]);
  expect((await account.post(TEMPLATES, signed)).status).toBe(422);
});

test('a proof is for a sample or a real recipient, and says why one cannot print', async () => {
  const template = await create(TEMPLATES, {
    ...BASIC,
    body: '{{ name }} owes {{ amount | times: 2 }}',
  });
  const sample = await proofOf(template, '?qrUrl=https://a.test');
  expect(new Headers(sample.headers).get('content-type')).toBe('application/pdf');
  expect(sample.text).toMatch(/^%PDF-[^]*\/Subtype ?\/Image/);

  const recipientOf = async (client, fields) => {
    const { id: listId } = await create('/api/v1/lists', { name: 'List' }, client);
    return `?recipientId=${(await create('/api/v1/recipients', { ...ADDRESS, listId, fields }, client)).id}`;
  };
  expect((await proofOf(template, await recipientOf(account, { amount: '4' }))).text).toMatch(
    /^%PDF-/,
  );
  expect(await proofOf(template, await recipientOf(account, {}))).toMatchObject(
    refusal(422, 'amount.* is empty'),
  );
  expect((await proofOf(template, await recipientOf(stranger, { amount: '4' }))).status).toBe(404);
  expect((await proofOf(template, '?recipientId=nobody')).status).toBe(404);
});

test('a template has a locale and a time zone, which must be known', async () => {
  const template = await create(TEMPLATES, BASIC);
  expect(template).toMatchObject({ locale: 'en-US', timeZone: 'UTC' });
  const path = `${TEMPLATES}/${template.id}`;
  const german = { locale: 'de-DE', timeZone: 'Europe/Berlin' };
  await account.patch(path, german);
  for (const locale of ['de_DE', 'German', 'xx-DE', 'en-EN', 'de-DE-u-nu-thai', '', null, 5]) {
    expect(await account.patch(path, { locale })).toMatchObject(refusal(422, 'locale'));
  }
  for (const timeZone of ['Berlin', '', null]) {
    expect(await account.patch(path, { timeZone })).toMatchObject(refusal(422, 'timeZone'));
  }
  expect((await account.get(path)).body.data).toMatchObject(german);
});

test("another account's template is a 404", async () => {
  const path = `${TEMPLATES}/${(await create(TEMPLATES, BASIC)).id}`;
  const answers = await Promise.all([
    stranger.get(path),
    stranger.get(`${path}/proof`),
    stranger.patch(path, { name: 'Mine' }),
    stranger.delete(path),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([404, 404, 404, 404]);
  expect((await account.get(path)).body.data.name).toBe('Offer');
});
