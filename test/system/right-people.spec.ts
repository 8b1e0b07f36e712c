import { ConsoleDraft } from '../support/drafts.js';
import { startStack } from '../support/index.js';
import { dataOf, namesIn, PaperClient, people, person } from '../support/paper.js';
import { upgradeFrom } from '../upgrade/load-fixture.js';

const LATER = '2099-01-01T09:00:00Z';
const NORWICH = { city: 'Norwich', state: 'VT', postalCode: '05055' };
const ann = (more = {}) => person(1, { name: 'Ann Lee', ...more });

// As the release stored them: two people whom its keys do not match with the entry for Di Davis or
// the one for 5 Main Street, and an erased entry for Cy Clark.
const STORED_BY_THE_RELEASE = `
  UPDATE letters SET person_key = id, address_key = id,
    recipient = recipient || '{"name": "Mrs Di M Davis", "addressLine1": "4 Main St"}'
  WHERE recipient ->> 'name' = 'Di Davis';
  UPDATE recipients SET person_key = id, address_key = id, address_line2 = 'Rear'
  WHERE name = 'Ed Evans';
  INSERT INTO do_not_mail (id, account_id, scope, match_key, name, address_line1, city, postal_code, country)
  SELECT id, account_id, 'person', person_key, 'Erased on request', 'Erased on request', '', '', 'US'
  FROM recipients WHERE name = 'Cy Clark'`;

let stack, upgraded, account, paper, templateId;

beforeAll(async () => {
  stack = await startStack({ apis: 0, workers: 0 });
  upgraded = await upgradeFrom('0.1.0', stack, STORED_BY_THE_RELEASE);
  await stack.addWorker();
});
beforeEach(async () => {
  account = await stack.account();
  paper = new PaperClient(account);
  templateId = await (paper.plain = paper.template());
});
afterAll(() => stack?.stop());

function formOf(csv: string, fields: object) {
  const form = new FormData();
  for (const field of Object.entries(fields)) form.set(...field);
  form.set('file', new Blob([csv]), 'list.csv');
  return form;
}

const csvOf = (rows: string[]) =>
  `Name,Address,City,State,ZIP\n${rows.map((row) => row && `${row},Burlington,VT,05401`).join('\n')}`;

test('what the last release stored matches in the new way, and its erased entries hold', async () => {
  const old = new PaperClient(upgraded.account);
  const campaign = await old.finished(upgraded.recorded.campaigns.fromCsv);
  expect(namesIn(stack.printFolder, campaign)).toEqual(['Bob Brown', 'Zoë Adams']);

  const request = { name: 'Again', templateId: await old.template() };
  const fromList = await old.post('campaigns/preview', { ...request, listId: campaign.listId });
  expect(fromList.skipped.map(({ row }) => row)).toEqual([3, 4, 5]);
  const recipients = [
    { name: 'Davis, D.', addressLine1: '4 Main St', ...NORWICH },
    { name: 'Dr Cy Clark', addressLine1: '3 Main St', ...NORWICH },
    { name: 'Jo Clark', addressLine1: '3 Main St', ...NORWICH },
  ];
  const { skipped } = await old.post('campaigns/preview', { ...request, recipients });
  expect(skipped).toEqual([1, 2].map((row) => ({ row, reason: 'do_not_mail' })));
});

test('dedupe keeps people whom only a title, an initial or a company tells apart', async () => {
  const rows = [
    'Mr,J,Smith,',
    'Mrs,A,Smith,',
    'MR.,J.,SMITH,',
    ',,Accounts,Acme',
    ',,Accounts,Globex',
  ];
  const csv = csvOf(rows.map((row) => `${row},1 Main St`)).replace(
    'Name',
    'Title,Initial,Surname,Company',
  );
  const { id } = await paper.post('lists', { name: 'List' });
  const { imported, skipped } = await paper.post(
    `lists/${id}/imports`,
    formOf(csv, { dedupe: 'person' }),
  );
  expect([imported, skipped]).toEqual([4, [{ row: 4, reason: 'duplicate', sameAs: 2 }]]);
});

describe('rows that are left out', () => {
  const CSV = csvOf([
    'No Street,',
    'Bob Lee,1 Main St',
    '',
    'Mrs. Ann M Lee,1 Main Street Apt 2',
    'BOB LEE,1 Main St.',
  ]);
  const SKIPPED = [
    { row: 5, reason: 'do_not_mail' },
    { row: 6, reason: 'duplicate', sameAs: 3 },
  ];
  beforeEach(() => paper.post('do-not-mail', ann()));

  test("are named by the file's own numbers, in a preview and in the campaign", async () => {
    const form = () => formOf(CSV, { name: 'Offer', templateId, dedupe: 'person' });
    const preview = await paper.post('campaigns/preview', form());
    const campaign = await paper.post('campaigns', form());
    for (const { skipped } of [preview, preview.import, campaign.import]) {
      expect(skipped).toEqual(SKIPPED);
    }
    expect([preview.import.skippedCount, campaign.import.skippedCount]).toEqual([2, 2]);

    const again = { name: 'Again', templateId, listId: campaign.listId, dedupe: 'person' };
    const listed = SKIPPED.map((row) => ({ ...row, recipientId: expect.any(String) }));
    expect((await paper.post('campaigns/preview', again)).skipped).toEqual(listed);
    expect((await paper.post('campaigns', again)).import.skipped).toEqual(listed);
  });

  test('are named by a list import, also when the list had them already', async () => {
    const { id } = await paper.post('lists', { name: 'List' });
    const imported = () => paper.post(`lists/${id}/imports`, formOf(CSV, { dedupe: 'person' }));
    expect((await imported()).skipped).toEqual([SKIPPED[1]]);
    expect((await imported()).skipped.map(({ row }) => row)).toEqual([3, 5, 6]);
  });

  test('are shown on the review page', async () => {
    const draft = await ConsoleDraft.start(stack, account, CSV, { templateId });
    await draft.choose({ dedupe: 'person' });
    const page = await draft.review();
    expect(page).toMatch(/Row 5<.*On the do-not-mail list.*Row 6<.*The same as row 3/s);
  });
});

test('the review page checks every row of a long list before it offers Send', async () => {
  await paper.post('do-not-mail', person(1, { name: undefined }));
  const rows = people(2001).map(({ name }, index) => `${name},${index ? 1 : 2} Main St`);
  const draft = await ConsoleDraft.start(stack, account, csvOf(rows), { templateId });
  expect(await draft.review()).toContain('>Send 1 letter<');
});

describe('appliesTo', () => {
  const letters = async (id) => {
    const request = { name: 'Notice', templateId: id, recipients: [ann(), person(2)] };
    const preview = await paper.post('campaigns/preview', request);
    const campaign = await paper.post('campaigns', { ...request, sendAt: LATER });
    return [preview.letters, campaign.letters.total];
  };

  test('a marketing opt-out lets a notice through, until it is widened', async () => {
    const notice = await paper.template({ useType: 'operational' });
    const entry = await paper.post('do-not-mail', ann({ appliesTo: 'marketing' }));
    expect([await letters(templateId), await letters(notice)]).toEqual([
      [1, 1],
      [2, 2],
    ]);
    for (const appliesTo of [undefined, 'marketing']) {
      const again = await paper.post('do-not-mail', ann({ appliesTo }));
      expect(again).toMatchObject({ id: entry.id, appliesTo: 'all' });
    }
    expect(await letters(notice)).toEqual([1, 1]);
  });

  test.each([
    ['marketing', ['Reader 2']],
    ['operational', ['A. Lee', 'Reader 2']],
  ])('an imported one is applied at hand-over to %s letters', async (useType, names) => {
    const recipients = [ann({ name: 'A. Lee' }), person(2)];
    const more = { templateId: await paper.template({ useType }), sendAt: LATER };
    const campaign = await paper.campaign(recipients, more);
    const form = formOf(csvOf(['Ann Lee,1 Main St']), { appliesTo: 'marketing' });
    await paper.post('do-not-mail/imports', form);
    dataOf(await account.patch(`/api/v1/campaigns/${campaign.id}`, { sendAt: null }));
    expect(namesIn(stack.printFolder, await paper.finished(campaign))).toEqual(names);
  });
});

test('erasure takes the person and nobody like her, and leaves her entry only its hash', async () => {
  const names = ['Mrs Ann Lee', 'ANN LEE', 'A. Lee', 'Ann & Bob Lee'];
  const campaign = await paper.campaign(
    names.map((name) => ann({ name })),
    { sendAt: LATER },
  );
  const hers = await paper.post('do-not-mail', ann());
  const another = await paper.post('do-not-mail', ann({ name: 'Andrew Lee' }));
  expect(await paper.post('erasures', { recipient: ann() })).toMatchObject({
    recipients: 2,
    letters: 2,
  });
  const left = await paper.get(`recipients?listId=${campaign.listId}`);
  expect(left.map(({ name }) => name)).toEqual(names.slice(2));
  const keyed = await stack.sql(
    'SELECT DISTINCT entry_id AS id FROM do_not_mail_keys WHERE entry_id = ANY ($1)',
    [[hers.id, another.id]],
  );
  expect(keyed).toEqual([{ id: another.id }]);
  const request = { name: 'Again', templateId, recipients: [ann()] };
  expect((await paper.post('campaigns/preview', request)).doNotMail).toBe(1);
});

test('a long list, which is compared with all entries at once, loses the same people', async () => {
  await paper.post('do-not-mail', ann());
  await paper.post('do-not-mail', person(7, { name: undefined }));
  await paper.post('do-not-mail', person(9, { appliesTo: 'marketing' }));
  const rows = people(2100).map(({ name, addressLine1 }) => `${name},${addressLine1}`);
  const csv = csvOf([...rows, 'Mrs A Lee,1 Main Street']);
  const notice = await paper.template({ useType: 'operational' });
  const form = formOf(csv, { name: 'Long', templateId: notice, sendAt: LATER });
  const { skipped } = (await paper.post('campaigns', form)).import;
  expect(skipped.map(({ row }) => row)).toEqual([8, 2102]);
});
