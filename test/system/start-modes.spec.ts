import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { cli, runStart, tempFolder, until } from '../support/index.js';
import { newAddress, newEmail, reaches, send } from '../support/mail.js';
import { PaperClient, people } from '../support/paper.js';
import { startSmtpSink } from '../support/smtp-sink.js';

jest.setTimeout(180_000);

// Two stories, each in order and on a DATA_DIR of its own, as each start costs seconds.
const folder = tempFolder();
const PRINT_URL = 'ipp://127.0.0.1:1/printer';
let DATA_DIR, running, client, smtp;

async function restart(env = {}) {
  await running?.child.stop();
  running = await runStart({ env: { DATA_DIR, ALLOW_PRIVATE_URLS: 'true', ...env } });
  client = running.client;
}

async function sql(text: string) {
  const db = new pg.Client(readFileSync(join(DATA_DIR, 'database-url'), 'utf8'));
  await db.connect();
  return (await db.query(text).finally(() => db.end())).rows;
}

const command = (...args: string[]) => cli(args, { DATA_DIR });
const captured = () => running.files('mail', '.eml').length;
const makeDue = () => sql(`UPDATE handovers SET due_at = now() WHERE state = 'queued'`);
const LATER = { scheduled_at: 'in 1 day' };

const eventsAt = async (webhook) =>
  (await client.get(`/webhooks/${webhook.id}/events`)).body.data.map(({ type }) => type);

async function testClient() {
  const { stdout } = await command('keys', 'create', 'default', '--test', '--json');
  return new client.constructor(() => running.line('API'), JSON.parse(stdout).apiKey);
}

async function overview() {
  const authorization = `Basic ${btoa(`admin:${running.line('Admin password')}`)}`;
  return (await client.get('/admin', { headers: { authorization } })).text;
}

beforeAll(async () => (smtp = await startSmtpSink()));
afterAll(async () => {
  await running?.child.stop();
  await smtp?.stop();
  rmSync(folder, { recursive: true, force: true });
});

describe('a new DATA_DIR', () => {
  const [to, optedOut] = [newAddress(), newAddress()];
  let waiting, campaign, webhook;
  beforeAll(() => (DATA_DIR = join(folder, 'new')));

  test('captures email as test mail, which the printed key reads and its suppressions stop', async () => {
    await restart();
    await client.post('/templates', { name: 'Kept', html: '<p>Hi</p>' });
    await client.post('/suppressions', { email: optedOut });
    const email = await send(client, { to }, { key: 'order-1' });
    await reaches(client, email, 'sent');
    await reaches(client, await send(client, { to: optedOut }), 'suppressed');
    await reaches(client, await send(client, { to: 'bounced@resend.dev' }), 'bounced');
    expect(captured()).toBe(2);
    expect((await client.get('/api/v1/idempotency-keys?key=order-1')).body.data).toMatchObject([
      { resourceIds: [email.id] },
    ]);
    expect(await overview()).toContain('Email is being captured');

    waiting = await send(client, LATER);
    const sendAt = new Date(Date.now() + 86_400_000);
    campaign = await new PaperClient(client).campaign(people(1), { sendAt });
  });

  test('counts captured email in the backlog', async () => {
    const [row] = /Emails\s*<\/th>[^]*?<\/tr>/.exec(await overview());
    const [due, inHand, later] = row.match(/(?<=>)\d+(?=<)/g);
    expect({ due, inHand, later }).toEqual({ due: '0', inHand: '0', later: '1' });
  });

  test("tells live webhooks of captured email, and of nothing else of a test key's", async () => {
    const tester = await testClient();
    const listening = {
      endpoint: 'http://127.0.0.1:1/',
      events: ['email.sent', 'suppression.added'],
    };
    webhook = (await client.post('/webhooks', listening)).body;
    await tester.post('/webhooks', listening);
    await tester.post('/suppressions', { email: newAddress() });
    const email = await send(client);
    await reaches(client, email, 'sent');
    expect(await eventsAt(webhook)).toEqual(['email.sent']);

    const naming = () => sql(`SELECT FROM webhook_events WHERE strpos(payload, '${email.to}') > 0`);
    expect(await naming()).toHaveLength(2);
    await client.post('/api/v1/erasures', { email: email.to });
    expect(await naming()).toEqual([]);
  });

  test('goes live with what was set up, and with none of the captured mail or its keys', async () => {
    await restart({ SMTP_URL: smtp.url, PRINT_URL });
    await makeDue();
    await reaches(client, await send(client, { to }, { key: 'order-1' }), 'sent');
    await reaches(client, await send(client, { to: optedOut }), 'suppressed');
    await until(async () => {
      const [{ state }] = await sql(`SELECT state FROM handovers WHERE id = '${waiting.id}'`);
      return state === 'sent';
    });
    expect(smtp.messages.flatMap((message) => message.to)).toEqual([to]);
    // One from before, and the real one. The captured email that was waiting adds none.
    expect(await eventsAt(webhook)).toEqual(['email.sent', 'email.sent']);
    expect((await client.get('/templates')).body.data).toMatchObject([{ name: 'Kept' }]);
  });

  test('holds letters that were waiting for the print folder', async () => {
    expect(running.child.stdout).toMatch(/print channel is PAUSED/);
    expect(running.child.stdout).not.toMatch(/email channel is PAUSED/);
    expect((await new PaperClient(client).get(`campaigns/${campaign.id}`)).status).toBe('pending');
    await command('resume');
  });

  test('then leaves both channels queued when started without their URLs', async () => {
    await restart();
    expect(running.line('Email')).toBe('stays queued, as SMTP_URL is not set');
    expect(running.line('Letters')).toBe('stays queued, as PRINT_URL is not set');
    const email = await send(client);
    const tester = await testClient();
    await reaches(tester, await send(tester), 'sent');
    await reaches(client, email, 'queued');
    await until(async () => (await overview()).includes('live email stays queued'));
    expect(captured()).toBe(3);
    expect(running.files('print', '.pdf')).toEqual([]);

    await restart({ SMTP_URL: smtp.url });
    await reaches(client, email, 'sent');
    expect(smtp.to(email.to)).toHaveLength(1);
  });

  test('is known to be live even without its record, as one from 0.1.0 is', async () => {
    rmSync(join(DATA_DIR, 'destinations.json'));
    await restart();
    expect(running.line('Email')).toBe('stays queued, as SMTP_URL is not set');
  });
});

describe('a DATA_DIR in which 0.1.0 captured email', () => {
  const batch = [newEmail(), newEmail(LATER)];
  const sendBatch = async () => (await client.post('/emails/batch', batch, { key: 'b' })).body.data;
  let old, waiting, batched;
  beforeAll(() => (DATA_DIR = join(folder, 'old')));

  test('goes on capturing, and keeps what waits out of the folder', async () => {
    // What 0.1.0 did: a folder as the relay of live mail, and no record of it.
    await restart({ SMTP_URL: `file://${join(DATA_DIR, 'mail')}` });
    old = await send(client, {}, { key: 'order-2' });
    await reaches(client, old, 'sent');
    waiting = await send(client, LATER);
    batched = await sendBatch();
    await reaches(client, batched[0], 'sent');
    rmSync(join(DATA_DIR, 'destinations.json'));

    await restart();
    await makeDue();
    await reaches(client, old, 'sent');
    expect((await send(client, {}, { key: 'order-2' })).id).toBe(old.id);
    await reaches(client, await send(client), 'sent');
    expect(captured()).toBe(3);
    expect(existsSync(join(DATA_DIR, 'destinations.json'))).toBe(true);
  });

  test('asks a person about what waits, once it has a relay', async () => {
    await restart({ SMTP_URL: smtp.url });
    expect(running.child.stdout).toMatch(/email channel is PAUSED/);
    await client.post(`/emails/${waiting.id}/cancel`);
    await command('resume', 'email');
    const real = await send(client, {}, { key: 'order-2' });
    await reaches(client, real, 'sent');
    expect([real, waiting].map(({ to }) => smtp.to(to).length)).toEqual([1, 0]);
  });

  test('does not send again what was waiting in a partly captured batch', async () => {
    await reaches(client, batched[1], 'sent');
    expect(await sendBatch()).toEqual(batched);
  });
});
