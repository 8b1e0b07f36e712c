import dns2 from 'dns2';
import { dkimVerify } from 'mailauth/lib/dkim/verify.js';
import { Resolver } from 'node:dns/promises';
import { createTransport } from 'nodemailer';
import { Resend } from 'resend';
import { hasSuppressions } from '../../libs/email/suppressions/sql/find-suppressed.js';
import { startStack, until } from '../support/index.js';
import { dataOf, errorOf, sdkAccount } from '../support/sdk.js';

// Domains, API keys and suppressions: who may send, and to whom.

const { Packet } = dns2;
const SERVFAIL = 2;
const NXDOMAIN = 3;
/** A name's TXT value, or the code to answer with. */
const zone = new Map<string, string | number>();
const resolver = new Resolver();
let stack;

async function startDns(stack) {
  const server = dns2.createUDPServer((request, send) => {
    const response = Packet.createResponseFromRequest(request);
    const [{ name }] = request.questions;
    const value = zone.get(name.toLowerCase()) ?? NXDOMAIN;
    if (typeof value === 'number') response.header.rcode = value;
    else
      response.answers.push({
        name,
        type: Packet.TYPE.TXT,
        class: Packet.CLASS.IN,
        ttl: 0,
        data: value.match(/.{1,255}/g),
      });
    send(response);
  });
  await server.listen(0, '127.0.0.1');
  stack.defer(() => server.close());
  const address = `127.0.0.1:${server.address().port}`;
  resolver.setServers([address]);
  return { DNS_SERVERS: address, SMTP_INGRESS_PORT: '0' };
}

beforeAll(async () => (stack = await startStack({ apis: 2, env: startDns })));
afterAll(() => stack?.stop());
afterEach(() => stack.smtp.reset());

const EMAIL = { from: 'shop@example.test', to: 'ann@example.test', subject: 'Hi', text: 'Hello' };
const NOT_FOUND = { statusCode: 404, name: 'not_found' };
const refusal = (statusCode, text) => ({ statusCode, message: expect.stringContaining(text) });
const newSdk = async () => (await sdkAccount(stack)).resend;
const onOtherApi = (key) => new Resend(key, { baseUrl: stack.apis[1].url });
const publish = ({ records: [{ fqdn, value }] }) => zone.set(fqdn, value);
const statusOf = async (resend, { id }) => (await dataOf(resend.domains.get(id))).status;

async function addPublished(resend, name) {
  const domain = await dataOf(resend.domains.create({ name }));
  publish(domain);
  return domain;
}

/** Sends an email, and gives it once it has been dealt with. */
async function outcomeOf(resend, email) {
  const { id } = await dataOf(resend.emails.send({ ...EMAIL, ...email }));
  return until(async () => {
    const sent = await dataOf(resend.emails.get(id));
    return sent.last_event !== 'queued' && sent;
  });
}

async function verdictOn({ raw }) {
  const { results } = await dkimVerify(raw, { resolver: (name) => resolver.resolveTxt(name) });
  return [results[0].status.result, results[0].signingDomain];
}

async function dkimOf(resend, email) {
  const to = `${crypto.randomUUID()}@example.test`;
  await outcomeOf(resend, { ...email, to });
  return verdictOn(stack.smtp.to(to)[0]);
}

function submit(resend, mail) {
  const { port } = stack.apis[0].logs.find(({ msg }) => msg === 'smtp ready');
  const auth = { user: 'resend', pass: resend.key };
  return createTransport({ host: '127.0.0.1', port, auth }).sendMail(mail);
}

describe('domains', () => {
  test('are added, listed and removed, out of reach of another account', async () => {
    const [resend, other] = [await newSdk(), await newSdk()];
    const domain = await dataOf(
      resend.domains.create({
        name: 'Mail.Bücher.test.',
        region: 'eu-west-1',
        openTracking: false,
      }),
    );
    const { id } = domain;
    expect(domain).toMatchObject({
      name: 'mail.xn--bcher-kva.test',
      status: 'not_started',
      region: 'eu-west-1',
    });
    expect(domain.records).toMatchObject([
      { record: 'DKIM', type: 'TXT', name: expect.stringMatching(/\._domainkey\.mail$/) },
    ]);
    expect(await errorOf(resend.domains.create({ name: domain.name }))).toMatchObject(
      refusal(403, 'already has'),
    );

    const { domains } = other;
    for (const call of [
      domains.get(id),
      domains.update({ id }),
      domains.verify(id),
      domains.getConnectLink(id),
      domains.remove(id),
    ]) {
      expect(await errorOf(call)).toMatchObject(NOT_FOUND);
    }
    expect((await dataOf(domains.list())).data).toEqual([]);

    expect(await dataOf(resend.domains.get(id))).toEqual(domain);
    expect((await dataOf(resend.domains.list())).data).toMatchObject([{ id, name: domain.name }]);
    expect(await dataOf(resend.domains.update({ id, clickTracking: false }))).toEqual({
      object: 'domain',
      id,
    });
    expect(await errorOf(resend.domains.update({ id, clickTracking: true }))).toMatchObject(
      refusal(422, 'not supported'),
    );
    expect(await errorOf(resend.domains.claims.create({ name: 'a.test' }))).toMatchObject(
      refusal(422, 'not supported'),
    );
    expect(await dataOf(resend.domains.remove(id))).toEqual({
      object: 'domain',
      id,
      deleted: true,
    });
    expect(await errorOf(resend.domains.get(id))).toMatchObject(NOT_FOUND);
  });

  test.each([
    [{ openTracking: true }, 'open_tracking is not supported'],
    [{ trackingSubdomain: 'links' }, 'tracking_subdomain is not supported'],
    [{ customReturnPath: 'bounces' }, 'custom_return_path is not supported'],
    [{ tls: 'enforced' }, 'not supported'],
    [{ capabilities: { receiving: 'enabled' } }, 'capabilities.receiving is not supported'],
    ...[
      '',
      'test',
      'co.uk',
      'https://a.test',
      'ann@a.test',
      '*.a.test',
      'a b.test',
      '127.0.0.1',
    ].map((name) => [{ name }, 'name must be a domain name']),
  ])('with %j are refused', async (options: object, message) => {
    const resend = await newSdk();
    expect(await errorOf(resend.domains.create({ name: 'a.test', ...options }))).toMatchObject(
      refusal(422, message),
    );
  });

  test('stay pending until their own key is in DNS, and fail after three days', async () => {
    const resend = await newSdk();
    const [late, never] = await Promise.all(
      ['late.test', 'never.test'].map((name) => dataOf(resend.domains.create({ name }))),
    );
    zone.set(never.records[0].fqdn, late.records[0].value);
    for (const { id } of [late, never])
      expect(await dataOf(resend.domains.verify(id))).toMatchObject({ id, status: 'pending' });

    publish(late);
    await stack.sql(
      `UPDATE domains SET next_check_at = now(), pending_since = now() - interval '73 hours' WHERE id = ANY ($1)`,
      [[late.id, never.id]],
    );
    await until(
      async () =>
        (await statusOf(resend, late)) === 'verified' &&
        (await statusOf(resend, never)) === 'failed',
    );
    expect((await dataOf(resend.domains.get(never.id))).records[0].detail).toContain(
      "does not hold this domain's key",
    );

    zone.set(late.records[0].fqdn, SERVFAIL);
    expect(await dataOf(resend.domains.verify(late.id))).toMatchObject({ status: 'verified' });
  });

  test('once verified sign their mail, and are closed to every other account', async () => {
    const [owner, other] = [await newSdk(), await newSdk()];
    const domain = await addPublished(owner, 'münchen.test');
    const from = 'shop@münchen.test';
    const early = await dataOf(
      other.emails.send({ ...EMAIL, from, to: 'early@example.test', scheduledAt: 'in 1 hour' }),
    );
    expect(await dkimOf(owner, { from })).toEqual(['none', undefined]);

    await dataOf(owner.domains.verify(domain.id));
    const attachments = [{ filename: 'a.bin', content: Buffer.from([0, 46, 255]) }];
    expect(await dkimOf(owner, { from, html: '<p>Grüße</p>\n.\n', attachments })).toEqual([
      'pass',
      domain.name,
    ]);
    expect(await dkimOf(owner, { from: 'a@news.münchen.test' })).toEqual(['pass', domain.name]);
    // More than there are connections, so that some are signed ahead, and the later ones on a thread.
    for (const round of [1, 2, 3]) {
      const emails = Array.from({ length: 40 }, (_, n) => ({
        from,
        to: `busy-${round}-${n}@example.test`,
        subject: `Grüße ${n}`,
        html: `<p>Grüße ${n}</p>`,
      }));
      await dataOf(owner.batch.send(emails));
      for (const { to } of emails) {
        const copy = await until(() => stack.smtp.to(to)[0]);
        expect(copy.raw.toString()).toContain(`To: ${to}`);
        expect(await verdictOn(copy)).toEqual(['pass', domain.name]);
      }
    }

    const envelope = { from: EMAIL.from, to: 'submitted@example.test' };
    const raw = `From: a@${domain.name}\r\nSubject: Hi\r\n\r\n.Grüße \r\n\r\n`;
    await expect(submit(other, { envelope, raw })).rejects.toThrow('Another account has verified');
    await submit(owner, { envelope, raw });
    const submitted = await until(() => stack.smtp.to(envelope.to)[0]);
    expect(await verdictOn(submitted)).toEqual(['pass', domain.name]);

    const taken = refusal(403, `Another account has verified ${domain.name}`);
    for (const from of [
      'a@münchen.test',
      'A <a@MÜNCHEN.TEST>',
      'a@XN--mnchen-3ya.test',
      'a@mu\u0308nchen。test',
      'a@deep.news.münchen.test',
    ]) {
      expect(await errorOf(onOtherApi(other.key).emails.send({ ...EMAIL, from }))).toMatchObject(
        taken,
      );
    }
    expect(await errorOf(other.batch.send([EMAIL, { ...EMAIL, from }]))).toMatchObject(taken);
    expect(await errorOf(other.domains.create({ name: 'MÜNCHEN.test' }))).toMatchObject(taken);
    expect(await dkimOf(other, { from: 'a@not-münchen.test' })).toEqual(['none', undefined]);

    await stack.sql('UPDATE handovers SET due_at = now() WHERE id = $1', [early.id]);
    await until(async () => (await dataOf(other.emails.get(early.id))).last_event === 'failed');
    expect(stack.smtp.to('early@example.test')).toEqual([]);

    const branch = await addPublished(other, 'branch.münchen.test');
    await dataOf(other.domains.verify(branch.id));
    expect(await dkimOf(other, { from: 'a@branch.münchen.test' })).toEqual(['pass', branch.name]);

    await dataOf(owner.domains.remove(domain.id));
    expect(await dkimOf(other, { from })).toEqual(['none', undefined]);
  });

  test('stop at 1,000, however many are added at once', async () => {
    const account = await stack.account();
    await stack.sql(
      `INSERT INTO domains (id, account_id, name, region, status, selector, public_key, private_key)
       SELECT gen_random_uuid(), $1, n || '.many.test', '', 'not_started', '', '', ''
       FROM generate_series(1, 999) n`,
      [account.id],
    );
    const answers = await Promise.all(
      ['a', 'b', 'c'].map((name) => account.post('/domains', { name: `${name}.many.test` })),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual([201, 422, 422]);
  });

  test('go to only one of two accounts that verify at once', async () => {
    const accounts = [await newSdk(), onOtherApi((await newSdk()).key)];
    const domains = await Promise.all(accounts.map((resend) => addPublished(resend, 'race.test')));
    const answers = await Promise.all(
      accounts.map((resend, index) => dataOf(resend.domains.verify(domains[index].id))),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual(['failed', 'verified']);
  });
});

describe('API keys', () => {
  test('are shown once, renamed, and revoked on every process', async () => {
    const [resend, other] = [await newSdk(), await newSdk()];
    const { id, token } = await dataOf(resend.apiKeys.create({ name: 'staging' }));
    const holder = onOtherApi(token);
    await dataOf(holder.apiKeys.update(id, { name: 'production' }));
    const { data } = await dataOf(resend.apiKeys.list());
    expect(data).toContainEqual(
      expect.objectContaining({ id, name: 'production', last_used_at: expect.any(String) }),
    );
    expect(JSON.stringify([data, await stack.sql('SELECT * FROM api_keys')])).not.toContain(token);

    expect(await errorOf(other.apiKeys.update(id, { name: 'mine' }))).toMatchObject(NOT_FOUND);
    expect(await errorOf(other.apiKeys.remove(id))).toMatchObject(NOT_FOUND);
    expect((await dataOf(other.apiKeys.list())).data).toHaveLength(1);

    expect(await dataOf(resend.apiKeys.remove(id))).toEqual({
      object: 'api_key',
      id,
      deleted: true,
    });
    await until(async () => (await errorOf(holder.apiKeys.list()))?.name === 'invalid_api_key');
    expect((await dataOf(resend.apiKeys.list())).data).toHaveLength(1);
  });

  test('for sending can do nothing else, and keep to their domain', async () => {
    const [resend, other] = [await newSdk(), await newSdk()];
    const domain = await dataOf(resend.domains.create({ name: 'bound.test' }));
    const options = { name: 'app', permission: 'sending_access', domain_id: domain.id };
    expect(await errorOf(other.apiKeys.create(options))).toMatchObject(NOT_FOUND);
    expect(
      await errorOf(resend.apiKeys.create({ ...options, permission: 'full_access' })),
    ).toMatchObject(refusal(422, 'domain_id'));

    const sender = onOtherApi((await dataOf(resend.apiKeys.create(options))).token);
    for (const call of [
      sender.apiKeys.create({ name: 'more' }),
      sender.domains.list(),
      sender.webhooks.list(),
      sender.suppressions.list(),
    ]) {
      expect(await errorOf(call)).toMatchObject({ statusCode: 401, name: 'restricted_api_key' });
    }
    const send = (from) => sender.emails.send({ ...EMAIL, from });
    await dataOf(send('a@Bound.test'));
    expect(await errorOf(send('a@example.test'))).toMatchObject(
      refusal(403, 'only send from bound.test'),
    );

    await dataOf(resend.domains.remove(domain.id));
    await until(async () => (await errorOf(send('a@bound.test')))?.statusCode === 403);
    expect(await errorOf(send('a@example.test'))).toMatchObject({ statusCode: 403 });
  });
});

describe('suppressions', () => {
  const listed = async (resend, options?) =>
    (await dataOf(resend.suppressions.list(options))).data.map(({ email }) => email);

  test('are kept by hand, under any spelling, out of reach of another account', async () => {
    const [{ suppressions }, other] = [await newSdk(), await newSdk()];
    const { id } = await dataOf(suppressions.add({ email: 'Ann+News@Bücher.test' }));
    const email = 'ann+news@xn--bcher-kva.test';
    expect(await dataOf(suppressions.add({ email }))).toEqual({ object: 'suppression', id });

    for (const name of [id, email]) {
      expect(await errorOf(other.suppressions.get(name))).toMatchObject(NOT_FOUND);
      expect(await errorOf(other.suppressions.remove(name))).toMatchObject(NOT_FOUND);
    }
    expect(await dataOf(other.suppressions.batch.remove({ ids: [id] }))).toEqual({ data: [] });
    expect(await listed(other)).toEqual([]);
    expect(await outcomeOf(other, { to: email })).toMatchObject({ last_event: 'sent' });

    for (const name of [id, 'ANN+news@bücher.test']) {
      expect(await dataOf(suppressions.get(name))).toEqual({
        object: 'suppression',
        id,
        email,
        origin: 'manual',
        source_id: null,
        created_at: expect.any(String),
      });
    }
    expect(await dataOf(suppressions.remove(email))).toEqual({
      object: 'suppression',
      id,
      deleted: true,
    });
    for (const name of [id, 'neither'])
      expect(await errorOf(suppressions.get(name))).toMatchObject(NOT_FOUND);
  });

  test('are added and removed in batches, all or none', async () => {
    const resend = await newSdk();
    const { batch } = resend.suppressions;
    const emails = Array.from({ length: 100 }, (_, index) => `${index}@example.test`);
    expect(await errorOf(batch.add({ emails: [emails[0], 'nobody'] }))).toMatchObject(
      refusal(422, 'emails[1]'),
    );
    expect(await errorOf(batch.add({ emails: [...emails, EMAIL.to] }))).toMatchObject(
      refusal(422, '100'),
    );
    expect(await listed(resend)).toEqual([]);

    const [forwards, backwards] = await Promise.all(
      [emails, emails.toReversed()].map((emails) => dataOf(batch.add({ emails }))),
    );
    expect(forwards.data).toEqual(backwards.data.toReversed());
    const ids = forwards.data.map(({ id }) => id);
    expect((await dataOf(batch.add({ emails: [emails[0], emails[0]] }))).data).toMatchObject([
      { id: ids[0] },
      { id: ids[0] },
    ]);

    expect(await errorOf(batch.remove({ emails, ids }))).toMatchObject(refusal(422, 'either'));
    expect((await dataOf(batch.remove({ ids: ids.slice(2) }))).data).toHaveLength(98);
    expect((await dataOf(batch.remove({ emails: emails.slice(1) }))).data).toEqual([
      { object: 'suppression', id: ids[1], deleted: true },
    ]);
    expect(await listed(resend)).toEqual([emails[0]]);
  });

  test('keep an address out of the envelope, even of mail accepted earlier', async () => {
    const resend = await newSdk();
    const to = 'Stop@example.test';
    const scheduled = await dataOf(resend.emails.send({ ...EMAIL, to, scheduledAt: 'in 1 hour' }));
    await dataOf(resend.suppressions.add({ email: 'stop@example.test' }));
    await stack.sql('UPDATE handovers SET due_at = now() WHERE id = $1', [scheduled.id]);
    await until(
      async () => (await dataOf(resend.emails.get(scheduled.id))).last_event === 'suppressed',
    );

    expect(await outcomeOf(resend, { to, cc: 'go@example.test' })).toMatchObject({
      last_event: 'sent',
      recipients: [
        { address: to, status: 'suppressed' },
        { address: 'go@example.test', status: 'sent' },
      ],
    });
    expect(stack.smtp.to(to)).toEqual([]);

    await dataOf(resend.suppressions.remove(to));
    await outcomeOf(resend, { to });
    expect(stack.smtp.to(to)).toHaveLength(1);
  });

  test("of one account are not read to send another's mail", async () => {
    const [large, empty] = [await stack.account(), await stack.account()];
    await stack.sql(
      `INSERT INTO suppressions (id, account_id, email, origin)
       SELECT gen_random_uuid(), $1, n || '@example.test', 'manual' FROM generate_series(1, 5000) n`,
      [large.id],
    );
    await stack.sql('ANALYZE suppressions');
    const plan = await stack.sql(
      `EXPLAIN ANALYZE SELECT ${hasSuppressions('sender.id')} FROM unnest($1::uuid[]) sender (id)`,
      [[empty.id]],
    );
    expect(JSON.stringify(plan)).not.toContain('Rows Removed');
  });

  test('follow a mailbox that does not exist, and no other refusal', async () => {
    const resend = await newSdk();
    const replies = {
      'gone@example.test': '550 5.1.1 User unknown',
      'policy@example.test': '550 5.7.1 Rejected by policy',
      'full@example.test': '552 5.2.2 Mailbox full',
    };
    stack.smtp.on('rcpt', ({ address }) => replies[address]);
    const { id } = await outcomeOf(resend, { to: Object.keys(replies) });
    for (const stage of ['mail', 'dot']) {
      stack.smtp.once(stage, '550 5.1.1 User unknown');
      await outcomeOf(resend, { to: `${stage}@example.test` });
    }

    expect((await dataOf(resend.suppressions.list())).data).toMatchObject([
      { email: 'gone@example.test', origin: 'bounce', source_id: id },
    ]);
    expect(await listed(resend, { origin: 'manual' })).toEqual([]);
    expect(await outcomeOf(resend, { to: 'gone@example.test' })).toMatchObject({
      last_event: 'suppressed',
    });
  });
});

test('a webhook at a private address is refused by default', async () => {
  const call = (await newSdk()).webhooks.create({ endpoint: stack.url, events: ['email.sent'] });
  expect(await errorOf(call)).toMatchObject(refusal(422, 'ALLOW_PRIVATE_URLS'));
});
