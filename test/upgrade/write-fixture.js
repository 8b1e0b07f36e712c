// Drives a built release through its own API and worker, and saves its database and its answers.
// See "Upgrades" in test/README.md. Needs pg_dump and pdftotext.
import dns2 from 'dns2';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createTransport } from 'nodemailer';
import { reaches } from '../support/mail.js';
import { LONG_BODY, PaperClient, people, RETURN_ADDRESS } from '../support/paper.js';
import { startReceiver } from '../support/receiver.js';
import { blackPng, letterheadPdf } from '../support/sample-files.js';
import { until } from '../support/until.js';
import { FIXTURES, PUBLIC_URL } from './load-fixture.js';
import { migrationDigests } from './migration-digests.js';
import { CSV, XLSX } from './sample-lists.js';

const RENEWAL_BODY = `Dear {{ name }},

Renew by {{ renews | date: "%A %-d %B %Y" }} (you wrote {{ renews }}).

Twice {{ amount }} is {{ amount | times: 2 }}, and one more is {{ amount | plus: 1 }}.

{% if amount > 100 %}Large.{% else %}Small.{% endif %}
{% if member == "TRUE" %}Member.{% elsif member == "FALSE" %}Not a member.{% endif %}
{% if member %}Answered {{ member }}.{% else %}No answer.{% endif %}
{% if renews == "2027-03-05" %}First to renew.{% endif %}

Code {{ code | default: "none" }}, balance {{ balance | default: "none" }}, discount {{ discount | default: "none" }}.
`;

/** These change with every request. */
const VOLATILE_FIELDS = ['download_url', 'expires_at', 'last_used_at'];

const release = resolve(process.argv[2]);
const { version } = JSON.parse(readFileSync(join(release, 'package.json'), 'utf8'));
const { startStack } = await import(join(release, 'test/support/index.js'));

const txtRecords = new Map();
const fixture = { emails: {}, campaigns: {}, keyedRequests: [], answers: {}, letterTexts: {} };

const stack = await startStack({
  workers: 0,
  env: async (stack) => ({
    DNS_SERVERS: await startDns(stack),
    SMTP_INGRESS_PORT: '0',
    ALLOW_PRIVATE_URLS: 'true',
    PUBLIC_URL,
  }),
});
const receiver = await startReceiver(stack);
// This account refuses a replay whose body differs, so that a mismatch shows over SMTP too.
const limits = ['--daily-quota', '1000', '--on-mismatch', 'reject'];
const created = await stack.cli('accounts', 'create', 'shop', ...limits, '--json');
const account = stack.client(JSON.parse(created.stdout).apiKey);
const paper = new PaperClient(account);

try {
  await setUpEmail();
  const templateId = await createLetterTemplate();
  const listIds = [await importList('members.csv', CSV), await importList('members.xlsx', XLSX)];
  await createHalfPrintedCampaign();
  await sendUntilTheWorkerDies();
  await queueEmail();
  await queueCampaigns(templateId, listIds);
  await recordAnswers();
  await save();
} finally {
  await stack.stop();
}

async function startDns(stack) {
  const { Packet } = dns2;
  const server = dns2.createUDPServer((request, send) => {
    const response = Packet.createResponseFromRequest(request);
    const [{ name }] = request.questions;
    const data = txtRecords.get(name).match(/.{1,255}/g);
    response.answers.push({ name, type: Packet.TYPE.TXT, class: Packet.CLASS.IN, ttl: 0, data });
    send(response);
  });
  await server.listen(0, '127.0.0.1');
  stack.defer(() => server.close());
  return `127.0.0.1:${server.address().port}`;
}

async function post(path, body, key) {
  const answer = await account.post(path, body, { key });
  if (answer.status >= 300) throw new Error(`POST ${path}: ${answer.text}`);
  if (key) fixture.keyedRequests.push({ path, key, body, answer: answer.text });
  return answer.body;
}

function formOf(fields, files) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  for (const [name, [filename, bytes]] of Object.entries(files)) {
    form.set(name, new Blob([bytes]), filename);
  }
  return form;
}

function emailNamed(name, more) {
  const to = `${name}@example.net`;
  return { from: 'Shop <shop@example.test>', to, subject: name, text: `Grüße, ${name}`, ...more };
}

async function send(name, more) {
  const { id } = await post('/emails', emailNamed(name, more), `email-${name}`);
  return (fixture.emails[name] = { id });
}

async function setUpEmail() {
  const events = ['email.sent', 'email.bounced', 'email.unknown', 'campaign.completed'];
  const webhook = await post('/webhooks', { endpoint: receiver.url, events });
  fixture.webhook = { id: webhook.id, secret: webhook.signing_secret };

  const domain = await post('/domains', { name: 'example.test' });
  const [{ fqdn, value }] = domain.records;
  txtRecords.set(fqdn, value);
  fixture.dkimRecord = value;
  await post(`/domains/${domain.id}/verify`);
  await post('/domains', { name: 'unverified.test' });

  await post('/api-keys', { name: 'Shop', permission: 'sending_access', domain_id: domain.id });
  await post('/suppressions', { email: 'suppressed@example.net' });
  await post('/templates', {
    name: 'Shipped',
    alias: 'shipped',
    html: '<p>Your {{{PRODUCT}}} arrives in {{{DAYS}}} days.</p>',
    variables: [
      { key: 'PRODUCT', type: 'string' },
      { key: 'DAYS', type: 'number', fallback_value: 3 },
    ],
  });
  await post('/templates/shipped/publish');
  await account.patch('/templates/shipped', { html: '<p>A draft about {{{PRODUCT}}}.</p>' });
}

async function createLetterTemplate() {
  const image = await paper.post('images', formOf({}, { file: ['logo.png', blackPng(8)] }));
  const fields = {
    name: 'Renewal',
    body: `${RENEWAL_BODY}\n${image.markdown}`,
    returnAddress: JSON.stringify(RETURN_ADDRESS),
  };
  const letterhead = ['letterhead.pdf', letterheadPdf('us-letter', 'Est. 1990')];
  return (await paper.post('templates', formOf(fields, { letterhead }))).id;
}

async function importList(name, bytes) {
  const { id } = await paper.post('lists', { name });
  await paper.post(`lists/${id}/imports`, formOf({}, { file: [name, bytes] }));
  return id;
}

async function createCampaign(name, fields) {
  const { data } = await post('/api/v1/campaigns', { name, ...fields }, `campaign-${name}`);
  return (fixture.campaigns[name] = { id: data.id });
}

async function createHalfPrintedCampaign() {
  const campaign = await createCampaign('halfPrinted', {
    templateId: await paper.template({ body: LONG_BODY }),
    recipients: people(8),
    qrCode: { url: 'https://example.test/offer' },
  });
  // Holds back the second batch, which the worker would print along with the first.
  const { batchId } = (await paper.letters(campaign)).at(-1);
  await stack.sql(`UPDATE handovers SET due_at = now() + '1 hour' WHERE id = $1`, [batchId]);
}

async function sendUntilTheWorkerDies() {
  const worker = await stack.addWorker();
  await paper.until(fixture.campaigns.halfPrinted, ({ progress }) => progress > 0);

  const replies = { 'bounced@example.net': '550 No such user', 'deferred@example.net': '451 Busy' };
  const endings = { 'failed@example.net': '554 Refused', 'unknown@example.net': 'drop' };
  stack.smtp.on('rcpt', ({ address }) => replies[address]);
  stack.smtp.on('dot', ({ to }) => endings[to[0]]);
  const events = async () => (await account.get(`/webhooks/${fixture.webhook.id}/events`)).body;

  const tags = [{ name: 'order', value: '1234' }];
  await reaches(account, await send('sent', { tags, headers: { 'X-Order': '1234' } }), 'sent');
  await reaches(account, await send('bounced'), 'bounced');
  await reaches(account, await send('failed'), 'failed');
  await until(async () => (await events()).data.every(({ status }) => status === 'success'));

  receiver.answer = () => [503, 'Down'];
  await reaches(account, await send('unknown'), 'unknown');
  await send('deferred', { cc: 'not-deferred@example.net' });
  await until(() => receiver.events('email.sent').length === 2);
  await until(async () => (await events()).data.every(({ status }) => status !== 'pending'));

  stack.smtp.stall('dot');
  await send('handing-over');
  await until(() => stack.smtp.to('handing-over@example.net').length === 1);
  await worker.kill();
}

async function queueEmail() {
  await send('queued', { html: '<p>Grüße, <b>queued</b></p>', bcc: 'queued-bcc@example.net' });
  await send('scheduled', { scheduled_at: 'in 2 days' });
  await post(`/emails/${(await send('canceled')).id}/cancel`);
  await send('suppressed');
  const content = Buffer.from([0, 1, 2, 253, 254, 255]).toString('base64');
  await send('attachment', { attachments: [{ filename: 'résumé.bin', content }] });
  const template = { id: 'shipped', variables: { PRODUCT: 'kettle' } };
  await send('templated', { text: undefined, template });

  const names = ['batch-1', 'batch-2'];
  const batch = names.map((name) => emailNamed(name));
  const { data } = await post('/emails/batch', batch, 'batch');
  names.forEach((name, index) => (fixture.emails[name] = data[index]));

  const { port } = stack.apis[0].logs.find(({ msg }) => msg === 'smtp ready');
  const auth = { user: 'shop', pass: account.apiKey };
  fixture.submission = emailNamed('submitted', { headers: { 'Idempotency-Key': 'submitted' } });
  const transport = createTransport({ host: '127.0.0.1', port, auth });
  const { response } = await transport.sendMail(fixture.submission);
  fixture.emails.submitted = { id: response.split(' ').at(-1) };
}

async function queueCampaigns(templateId, [csvListId, xlsxListId]) {
  await createCampaign('fromCsv', { templateId, listId: csvListId });
  await createCampaign('fromXlsx', { templateId, listId: xlsxListId });
  // Added after the campaigns, so that only the check before printing can stop these letters.
  const town = { city: 'Norwich', state: 'VT', postalCode: '05055' };
  await paper.post('do-not-mail', { name: 'DI DAVIS', addressLine1: '4 Main St #2', ...town });
  await paper.post('do-not-mail', { addressLine1: '5 Main Street', reason: 'Moved', ...town });
}

async function record(path) {
  const { status, body, text } = await account.get(path);
  if (status !== 200) throw new Error(`GET ${path}: ${text}`);
  const stable = (name, value) => (VOLATILE_FIELDS.includes(name) ? undefined : value);
  fixture.answers[path] = body ? JSON.parse(text, stable) : text;
  return body?.data;
}

/** Records a list, then each of its items, and gives the items' paths. */
async function recordAll(path, itemPath = path) {
  const paths = (await record(`${path}?limit=100`)).map(({ id }) => `${itemPath}/${id}`);
  for (const path of paths) await record(path);
  return paths;
}

async function recordAnswers() {
  await record('/api-keys');
  for (const name of ['domains', 'suppressions', 'templates']) await recordAll(`/${name}`);
  for (const name of ['templates', 'images', 'recipients', 'do-not-mail', 'qr-codes']) {
    await recordAll(`/api/v1/${name}`);
  }
  for (const email of await recordAll('/emails')) await recordAll(`${email}/attachments`);
  for (const webhook of await recordAll('/webhooks')) {
    for (const event of await recordAll(`${webhook}/events`)) await record(`${event}/attempts`);
  }
  for (const list of await recordAll('/api/v1/lists')) {
    for (const path of await recordAll(`${list}/imports`)) await record(`${path}/rejected.csv`);
  }
  for (const campaign of await recordAll('/api/v1/campaigns')) {
    await recordAll(`${campaign}/batches`, '/api/v1/batches');
    for (const letter of await recordAll(`${campaign}/letters`, '/api/v1/letters')) {
      const { status, bytes, text } = await account.get(`${letter}/pdf`);
      if (status !== 200) throw new Error(`GET ${letter}/pdf: ${text}`);
      const printed = execFileSync('pdftotext', ['-', '-'], { input: bytes, encoding: 'utf8' });
      fixture.letterTexts[letter.split('/').at(-1)] = printed.replace(/\s+/g, ' ').trim();
    }
  }
  for (const { key } of fixture.keyedRequests) await record(`/api/v1/idempotency-keys?key=${key}`);
}

async function save() {
  const flags = ['--no-owner', '--no-privileges', '--rows-per-insert=100'];
  const dump = execFileSync('pg_dump', [...flags, stack.databaseUrl], { encoding: 'utf8' })
    // Drops what only psql reads, the settings that an older Postgres lacks, and the headings.
    .replace(/^(\\(un)?restrict .*|SET \w+ = .*;|-- Dumped .*|--\n-- .*\n--)\n+/gm, '');
  const applied = (await stack.sql('SELECT name FROM migrations')).map(({ name }) => name);
  const recorded = {
    writtenAt: Date.now(),
    apiKey: account.apiKey,
    printFolderIdentity: readFileSync(join(stack.printFolder, '.staging/identity/id'), 'utf8'),
    migrations: await migrationDigests(release, applied),
    ...fixture,
  };

  const folder = join(FIXTURES, version);
  mkdirSync(folder, { recursive: true });
  const files = { 'database.sql': dump, 'recorded.json': JSON.stringify(recorded, null, 2) };
  for (const [name, text] of Object.entries(files)) {
    const portable = text
      .replaceAll(stack.printFolder, '<print folder>')
      .replaceAll(receiver.url, '<webhook endpoint>');
    writeFileSync(join(folder, name), `${portable.trimEnd()}\n`);
  }
}
