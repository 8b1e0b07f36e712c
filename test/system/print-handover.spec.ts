import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startStack, until } from '../support/index.js';
import { lobError, startLobMock } from '../support/lob-mock.js';
import { LONG_BODY, namesIn, namesOf, PaperClient, people, person } from '../support/paper.js';

// What the worker sends to Postgres to mark a batch, and to record it.
const MARK = '"evidence":';
const RECORD = '"state":"sent"';

let stack, worker, proxy, paper, staging, inFives;
const printed = (campaign) => namesIn(stack.printFolder, campaign);
const staged = () => readdirSync(staging).filter((name) => name !== 'identity');

/** The events stored for a campaign, in order. */
async function eventsOf({ id }) {
  const text = 'SELECT type FROM webhook_events WHERE payload::text LIKE $1 ORDER BY id';
  return (await stack.sql(text, [`%${id}%`])).map(({ type }) => type);
}

/** Ends every lease and every wait. */
const hurry = () =>
  stack.sql(
    `UPDATE handovers SET lease_until = now(), lease_token = NULL WHERE lease_until > now()`,
  );

beforeAll(async () => {
  stack = await startStack({
    workers: 0,
    env: { SMTP_URL: undefined, ALLOW_PRIVATE_URLS: 'true' },
  });
  proxy = await stack.proxy(stack.databaseUrl);
  worker = await stack.addWorker({ DATABASE_URL: proxy.url });
  staging = join(stack.printFolder, '.staging');
  const account = await stack.account();
  paper = new PaperClient(account);
  inFives = { templateId: await paper.template({ body: LONG_BODY }) };
  const events = ['campaign.completed', 'campaign.failed'];
  await account.post('/webhooks', { endpoint: `${stack.url}/nowhere`, events });
});
afterAll(() => stack?.stop());

test('a batch that keeps killing its worker fails its campaign, and can be retried', async () => {
  const campaign = await paper.campaign(people(2), { sendAt: '2099-01-01T09:00:00Z' });
  await stack.sql('UPDATE handovers SET lapses = 6, due_at = now() WHERE lane = $1', [campaign.id]);
  expect(await paper.finished(campaign)).toMatchObject({
    status: 'failed',
    letters: { failed: 2 },
  });
  expect((await paper.letters(campaign))[0].error).toMatch(/^Set aside/);
  expect([await eventsOf(campaign), printed(campaign)]).toEqual([['campaign.failed'], []]);

  await paper.post(`campaigns/${campaign.id}/retry`);
  expect(await paper.finished(campaign)).toMatchObject({ letters: { sent: 2 } });
});

describe('a worker killed during the folder hand-over', () => {
  // Starting a worker takes seconds, so one crash catches a campaign at each step.
  const campaigns: Record<string, any> = {};
  const collected = [];
  let atTheCrash;
  const of = ({ batchId }, names) => names.filter((name) => name.startsWith(batchId));
  const begin = ({ id }) => paper.account.patch(`/api/v1/campaigns/${id}`, { sendAt: null });

  /** A print house takes each PDF as it appears. */
  function collect() {
    for (const name of readdirSync(stack.printFolder).filter((name) => name.endsWith('.pdf'))) {
      collected.push(name);
      rmSync(join(stack.printFolder, name));
    }
    return [...collected];
  }

  beforeAll(async () => {
    for (const step of ['claimed', 'staged', 'canceled', 'marked', 'halfway', 'published']) {
      const campaign = await paper.campaign(people(2), { sendAt: '2099-01-01T09:00:00Z' });
      const [{ batchId }] = await paper.letters(campaign);
      campaigns[step] = { ...campaign, batchId };
    }
    const { claimed, canceled, marked, halfway, published } = campaigns;
    const obstacles = [`${marked.batchId}.pdf`, `${halfway.batchId}.json`].map((name) =>
      join(stack.printFolder, name),
    );
    for (const obstacle of obstacles) mkdirSync(obstacle);
    await Promise.all([marked, halfway].map(begin));
    // Put off until the crash: an account has only four batches in hand, and the other steps need those.
    const putOff = `UPDATE handovers SET lease_until = now() + interval '1 hour'
      WHERE id = $1 AND state = 'handing_over' AND lease_token IS NULL RETURNING 1`;
    for (const { batchId } of [marked, halfway])
      await until(async () => (await stack.sql(putOff, [batchId])).length === 1);
    await Promise.all([proxy.stallBefore(RECORD), begin(published)]);
    // Their marks wait behind that record.
    for (const campaign of [campaigns.staged, canceled]) {
      await begin(campaign);
      await until(() => of(campaign, staged()).length === 2);
    }
    await Promise.all([proxy.stallBefore('SET published_at'), begin(claimed)]);

    await worker.kill();
    proxy.drop();
    proxy.restore();
    for (const obstacle of obstacles) rmSync(obstacle, { recursive: true });
    atTheCrash = collect();
    await paper.post(`campaigns/${canceled.id}/cancel`);
    await hurry();
    await worker.start();
  });

  test.each([
    ['after the claim', 'claimed', 0],
    ['with its files staged', 'staged', 0],
    ['after the mark', 'marked', 0],
    ['between the PDF and its manifest', 'halfway', 1],
    ['after publishing', 'published', 1],
  ])('%s: one copy', async (_, step, published) => {
    const campaign = campaigns[step];
    expect(of(campaign, atTheCrash)).toHaveLength(published);
    expect(await paper.finished(campaign)).toMatchObject({
      status: 'completed',
      letters: { sent: 2 },
    });
    expect(of(campaign, collect())).toHaveLength(1);
    expect(printed(campaign)).toEqual(namesOf(people(2)));
    expect(await eventsOf(campaign)).toEqual(['campaign.completed']);
  });

  test('what it staged for a batch that has since ended is swept, not published', async () => {
    await until(() => of(campaigns.canceled, staged()).length === 0);
    expect(of(campaigns.canceled, collect())).toEqual([]);
  });
});

describe('the folder', () => {
  test.each([
    ['before the mark', 'stallBefore', 'canceled', 0],
    ['after the mark', 'stallAfter', 'completed', 2],
  ])('a cancel %s says what went, and a retry sends the rest', async (_, stall, status, sent) => {
    const [campaign] = await Promise.all([paper.campaign(people(2)), proxy[stall](MARK)]);
    const canceling = paper.post(`campaigns/${campaign.id}/cancel`);
    const halted =
      'SELECT FROM batches JOIN handovers USING (id) WHERE lane = $1 AND (halt = $2 OR state = $2)';
    await until(async () => (await stack.sql(halted, [campaign.id, 'canceled'])).length);
    proxy.restore();
    expect(await canceling).toMatchObject({ status, letters: { sent, canceled: 2 - sent } });
    expect(printed(campaign)).toHaveLength(sent);
    await paper.post(`campaigns/${campaign.id}/retry`);
    expect(await paper.finished(campaign)).toMatchObject({ status: 'completed' });
    expect(printed(campaign)).toEqual(namesOf(people(2)));
  });

  test.each([
    ['stallBefore', 2],
    ['stallAfter', 0],
  ])('a holder that loses its lease at the mark (%s) adds no copy', async (stall, unpublished) => {
    const [campaign] = await Promise.all([paper.campaign(people(2)), proxy[stall](MARK)]);
    const holder = async () =>
      (await stack.sql('SELECT lease_token FROM handovers WHERE lane = $1', [campaign.id]))[0]
        .lease_token;
    await hurry();
    await until(holder);
    proxy.restore();
    expect(await paper.finished(campaign)).toMatchObject({ status: 'completed' });
    expect(printed(campaign)).toEqual(namesOf(people(2)));
    expect(await eventsOf(campaign)).toEqual(['campaign.completed']);
    // A second copy would have the first one's name, so look at what was left unpublished.
    const [{ batchId }] = await paper.letters(campaign);
    expect(staged().filter((name) => name.startsWith(batchId))).toHaveLength(unpublished);
  });

  test('a small campaign passes a big one, whose cancel then matches the folder', async () => {
    const big = await paper.campaign(people(1500), inFives);
    await paper.until(big, ({ progress }) => progress > 0);
    await paper.finished(await paper.campaign(people(1)));
    await paper.post(`campaigns/${big.id}/cancel`);
    const { status, letters } = await paper.finished(big);
    expect([status, letters.sent + letters.canceled]).toEqual(['canceled', 1500]);
    const sent = await paper.letters(big, 'status=sent');
    expect(printed(big)).toEqual(namesOf(sent.map(({ recipient }) => recipient)));
    expect(await eventsOf(big)).toEqual([]);
  });

  test("one account's long back-off holds its own new batches, and not another's", async () => {
    const failing = new PaperClient(await stack.account());
    const other = new PaperClient(await stack.account());
    const rowOf = async ({ id }) =>
      (await stack.sql('SELECT state, attempt FROM handovers WHERE lane = $1', [id]))[0];
    // A folder counts as unmounted only once it has been printed to.
    await other.finished(await other.campaign(people(1)));
    const share = join(stack.folder, 'share');
    renameSync(stack.printFolder, share);
    const first = await failing.campaign(people(1));
    // The wait after a sixth try is 16 s.
    const hasFailedOften = ({ state, attempt }) => state === 'queued' && attempt >= 6;
    await until(async () => hasFailedOften(await rowOf(first)), { timeout: 40_000 });
    renameSync(share, stack.printFolder);

    const second = await failing.campaign(people(1));
    expect((await other.finished(await other.campaign(people(1)))).status).toBe('completed');
    expect(await rowOf(second)).toEqual({ state: 'queued', attempt: 0 });
    for (const campaign of [first, second])
      expect((await failing.finished(campaign)).status).toBe('completed');
  }, 120_000);

  test('unmounted, it holds a campaign and says why', async () => {
    const share = join(stack.folder, 'share');
    renameSync(stack.printFolder, share);
    const campaign = await paper.campaign(people(2));
    expect(await paper.until(campaign, ({ delay }) => delay)).toMatchObject({
      status: 'processing',
      error: null,
      delay: expect.stringContaining('not mounted'),
    });
    renameSync(share, stack.printFolder);
    expect(await paper.finished(campaign)).toMatchObject({ status: 'completed', delay: null });
    expect(printed(campaign)).toEqual(namesOf(people(2)));
  });

  /** Swaps the share for an empty one just after the next mark. */
  async function unknownAfter(start) {
    const [campaign] = await Promise.all([start(), proxy.stallAfter(MARK)]);
    rmSync(staging, { recursive: true });
    writeFileSync(join(stack.printFolder, '.use-this-folder'), '');
    proxy.restore();
    return campaign;
  }

  test('unknown letters wait for a person, whose answers are safe to repeat', async () => {
    const campaign = await unknownAfter(() => paper.campaign(people(3)));
    expect(await paper.finished(campaign)).toMatchObject({
      status: 'failed',
      letters: { unknown: 3 },
    });
    expect(await paper.post(`campaigns/${campaign.id}/retry`)).toMatchObject({ status: 'failed' });
    const [first, second, third] = await paper.letters(campaign, 'status=unknown');
    const resolve = (path, action, attempt) => paper.post(`${path}/resolve`, { action, attempt });

    expect(await resolve(`letters/${first.id}`, 'mark_sent', 2)).toMatchObject({
      status: 'unknown',
    });
    expect(await resolve(`letters/${first.id}`, 'mark_sent', 1)).toMatchObject({ status: 'sent' });
    expect(await resolve(`letters/${first.id}`, 'resend', 1)).toMatchObject({ status: 'sent' });

    await unknownAfter(() => resolve(`letters/${second.id}`, 'resend', 1));
    await paper.finished(campaign);
    expect(await resolve(`letters/${second.id}`, 'resend', 1)).toMatchObject({
      status: 'unknown',
      attempt: 2,
    });
    await Promise.all([1, 2].map(() => resolve(`letters/${second.id}`, 'resend', 2)));
    await Promise.all(
      ['batches', 'letters'].map((path) => resolve(`${path}/${third.batchId}`, 'resend', 1)),
    );

    expect(await paper.finished(campaign)).toMatchObject({
      status: 'completed',
      letters: { total: 3, sent: 3 },
    });
    expect(printed(campaign)).toEqual(['Reader 2', 'Reader 3']);
    expect((await eventsOf(campaign)).join()).toMatch(/^(campaign.failed,)+campaign.completed$/);
  });
});

describe('Lob', () => {
  let lob;
  const mailed = () => lob.created.map(({ fields }) => fields.to.name).sort();
  beforeAll(async () => {
    lob = await startLobMock();
    stack.defer(() => lob.stop());
    await worker.restart({ PRINT_URL: lob.url });
  });
  beforeEach(() => Object.assign(lob, { created: [], posts: 0, onCreate: undefined }));

  test('no credit stops the campaign once, saying why, and a retry finishes it', async () => {
    const refusal = lobError(422, 'invalid', 'Your account is out of credit');
    lob.onCreate = () => (lob.created.length >= 3 ? refusal : undefined);
    const campaign = await paper.campaign(people(12));
    expect(await paper.finished(campaign)).toMatchObject({
      status: 'failed',
      error: '9 of 12 letters failed: Lob: Your account is out of credit',
    });
    expect(lob.posts).toBe(10);
    lob.onCreate = undefined;
    await paper.post(`campaigns/${campaign.id}/retry`);
    expect(await paper.finished(campaign)).toMatchObject({ status: 'completed', error: null });
    expect(mailed()).toEqual(namesOf(people(12)));
    expect(await eventsOf(campaign)).toEqual(['campaign.failed', 'campaign.completed']);
  });

  test("a stop spares the carrier the campaign's other batches", async () => {
    lob.onCreate = () => lobError(401, 'payment_method_unverified', 'No payment method');
    const campaign = await paper.campaign(people(150), inFives);
    expect(await paper.finished(campaign)).toMatchObject({ letters: { failed: 150 } });
    expect(lob.posts).toBeLessThan(150);
    expect(await eventsOf(campaign)).toEqual(['campaign.failed']);
  });

  test('a cancel stops a batch between parcels, and a lost reply is still counted', async () => {
    const campaign = await paper.campaign(people(12));
    lob.onCreate = async ({ to }) => {
      if (to.name !== 'Reader 1') return;
      lob.onCreate = undefined;
      void paper.post(`campaigns/${campaign.id}/cancel`);
      await until(
        async () =>
          (
            await stack.sql('SELECT FROM batches WHERE halt IS NOT NULL AND campaign_id = $1', [
              campaign.id,
            ])
          ).length,
      );
      return 'drop';
    };
    expect(await paper.finished(campaign)).toMatchObject({
      status: 'canceled',
      letters: { sent: 10, canceled: 2 },
    });
    expect(mailed()).toEqual(namesOf(people(10)));
  });

  test('a lost reply, a lagging search and no credit for the repeat make one letter', async () => {
    lob.isSearchBehind = true;
    lob.onCreate = () => (lob.posts === 1 ? 'drop' : lobError(422, 'invalid', 'Out of credit'));
    const campaign = await paper.campaign(people(1));
    await paper.until(campaign, ({ delay, error }) => /credit/.test(`${delay} ${error}`));
    Object.assign(lob, { isSearchBehind: false, onCreate: undefined }).passHours(25);
    await paper.account.post(`/api/v1/campaigns/${campaign.id}/retry`);
    expect(await paper.finished(campaign)).toMatchObject({ letters: { sent: 1 } });
    expect(mailed()).toEqual(['Reader 1']);
  });

  test('letters that Lob refused for want of credit stay unsent after a cancel', async () => {
    lob.statusOf = () => 'processed';
    lob.onCreate = () => (lob.posts > 1 ? lobError(422, 'invalid', 'Out of credit') : undefined);
    const campaign = await paper.campaign(people(3));
    await paper.until(campaign, ({ delay }) => delay);
    await paper.post(`campaigns/${campaign.id}/cancel`);
    Object.assign(lob, { statusOf: () => 'rendered', onCreate: undefined });
    lob.created[0].letter.status = 'rendered';
    expect(await paper.finished(campaign)).toMatchObject({ letters: { sent: 1, canceled: 2 } });
    await paper.post(`campaigns/${campaign.id}/retry`);
    await paper.finished(campaign);
    expect(mailed()).toEqual(namesOf(people(3)));
  });

  test('a cancel ends the wait for a letter that has had no clear answer for an hour', async () => {
    lob.onCreate = () => lobError(500, 'internal_server_error', 'Try again');
    const campaign = await paper.campaign(people(1));
    await paper.until(campaign, ({ delay }) => delay);
    await paper.post(`campaigns/${campaign.id}/cancel`);
    const ageMark = `UPDATE handovers SET mark = jsonb_set(mark, '{at}', '0')
      WHERE lane = $1 AND state = 'handing_over'`;
    await until(async () => {
      await stack.sql(ageMark, [campaign.id]);
      return (await paper.get(`campaigns/${campaign.id}`)).progress === 100;
    });
    expect(await paper.finished(campaign)).toMatchObject({
      letters: { unknown: 1 },
      error: expect.stringContaining('HTTP 500'),
    });
  });

  test("a preview applies Lob's limits, though only the worker knows of Lob", async () => {
    const recipients = [
      person(1, { name: 'n'.repeat(40) }),
      person(2, { name: 'n'.repeat(41) }),
      person(3, { addressLine1: `3 ${'i'.repeat(30)}`, addressLine2: 'i'.repeat(19) }),
    ];
    const preview = async (template) => {
      const templateId = await paper.template(template);
      return paper.post('campaigns/preview', { name: 'Offer', templateId, recipients });
    };
    expect(await preview({ duplex: true })).toMatchObject({
      ...{ letters: 1, pages: 1, sheets: 1 },
      unprintable: [
        { row: 2, reason: expect.stringContaining('40 characters') },
        { row: 3, reason: expect.stringContaining('50 characters') },
      ],
    });
    expect(await preview({ paper: 'a4' })).toMatchObject({ letters: 0, unprintableCount: 3 });
  });

  test('a letter that Lob refuses, at once or after its 200, fails alone', async () => {
    lob.statusOf = ({ to }) => (to.name === 'Reader 2' ? 'processed' : 'rendered');
    const campaign = await paper.campaign([...people(2), person(3, { name: 'N'.repeat(41) })]);
    await paper.until(campaign, ({ delay }) => delay);
    const { letter } = lob.created.find(({ fields }) => fields.to.name === 'Reader 2');
    Object.assign(letter, { status: 'failed', failure_reason: { failure_reason: 'Bad file' } });
    await paper.finished(campaign);
    expect(await paper.letters(campaign)).toMatchObject([
      { status: 'sent', reference: expect.stringMatching(/^ltr_/) },
      { status: 'failed', error: expect.stringContaining('Bad file') },
      { status: 'failed', error: expect.stringContaining('40 characters') },
    ]);
    lob.statusOf = () => 'rendered';
    await paper.post(`campaigns/${campaign.id}/retry`);
    expect(await paper.finished(campaign)).toMatchObject({ letters: { sent: 2, failed: 1 } });
    expect(mailed()).toEqual(['Reader 1', 'Reader 2', 'Reader 2']);
  });
});
