// What account A, or a client with no key, does. Each prepares, and gives the step that is then repeated.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { strToU8, zipSync } from 'fflate';
import { Client } from '../../support/client.js';
import { dataOf, people, person, RETURN_ADDRESS } from '../../support/paper.js';
import { formOf, samplePdf } from '../../support/sample-pdfs.js';
import { until } from '../../support/until.js';
import { newsletterTo } from '../harness/newsletter.js';
import { csvOf, emailTo, residents } from '../harness/samples.js';
import { BOUNCING_DOMAIN, STALLED_DOMAIN } from '../harness/sink.js';
import {
  askWithoutPause,
  holdOpen,
  postWithoutPause,
  startOfPost,
  streamWithoutPause,
} from './raw-requests.js';

const MB = 1024 * 1024;
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const ACCENTED = `e${'\u0301'.repeat(30_000)}`;

const letterTemplate = (a, body) =>
  a.post('/api/v1/templates', { name: 'Letter', body, returnAddress: RETURN_ADDRESS });

/** Two proofs and a campaign, or the refusal of the template if it could not be saved. */
async function printing(a, body, recipients) {
  const template = await letterTemplate(a, body);
  if (template.status >= 300) return () => [letterTemplate(a, body)];
  const templateId = dataOf(template).id;
  return () => [
    ...times(2, () => a.get(`/api/v1/templates/${templateId}/proof`)),
    a.post('/api/v1/campaigns/preview', { name: 'Campaign', templateId, recipients }),
    a.post('/api/v1/campaigns', { name: 'Campaign', templateId, recipients }),
  ];
}

async function addWebhooks(a, endpoints, events, answer = (response) => response.end()) {
  const receiver = createServer((request, response) =>
    request.resume().on('end', () => answer(response)),
  );
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  for (let n = 0; n < endpoints; n++) {
    const endpoint = `http://127.0.0.1:${receiver.address().port}/${n}`;
    await a.post('/webhooks', { endpoint, events });
  }
}

async function wideBatches(a, endpoints, more) {
  await addWebhooks(a, endpoints, ['email.scheduled', 'email.sent']);
  const addresses = (field) => times(50, (n) => `${field}${n}@example.com`);
  const email = {
    ...emailTo(addresses('to')),
    cc: addresses('cc'),
    bcc: addresses('bcc'),
    tags: times(75, (n) => ({ name: String(n).padEnd(256, 'n'), value: 'v'.repeat(256) })),
    ...more,
  };
  const batch = JSON.stringify(times(100, () => email));
  return () => [a.post('/emails/batch', batch)];
}

const fiftyNamed = (name, field) => times(50, (n) => `${name}<${field}${n}@bücher.example>`);

function workbookOfOnePart() {
  const cell = '<c t="inlineStr"><is><t> </t></is></c>';
  const row = `<row>${cell.repeat(10)}</row>`;
  const parts = {
    'xl/workbook.xml': `<workbook>${times(100, (n) => `<sheet name="${n}" r:id="part"/>`).join('')}</workbook>`,
    'xl/_rels/workbook.xml.rels':
      '<Relationships><Relationship Id="part" Type="x/worksheet" Target="part.xml"/></Relationships>',
    'xl/part.xml': `<worksheet><sheetData>${row.repeat((4 * MB) / row.length)}</sheetData></worksheet>`,
  };
  return zipSync(
    Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])),
  );
}

/** Comments fill it up, and go into the PDF with it. */
function largeJpeg() {
  const jpeg = readFileSync(new URL('../../support/cmyk-front.jpg', import.meta.url));
  const comment = () => [Buffer.from('fffeffff', 'hex'), randomBytes(65_533)];
  return Buffer.concat([jpeg.subarray(0, 2), ...times(76, comment).flat(), jpeg.subarray(2)]);
}

function csvOfLongRows(count, postalCodeOf) {
  const header = ['Name,Address,City,State,ZIP', ...times(480, (n) => `Note ${n}`)];
  const notes = times(480, () => 'Leave the parcel at the café on the corner. '.repeat(4));
  const rowOf = (n) => [`Reader ${n},${n + 1} Main St,Burlington,VT`, postalCodeOf(n), ...notes];
  return [header, ...times(count, rowOf)].join('\n');
}

function formWithResidents(count, fields = {}) {
  const form = formOf(fields);
  form.set('file', new Blob([csvOf(residents(count))]), 'residents.csv');
  return form;
}

async function longCampaigns(a) {
  const templateId = dataOf(await letterTemplate(a, 'Dear {{ name }},')).id;
  const form = formWithResidents(200_000, { name: 'Offer', templateId });
  const { listId } = dataOf(await a.post('/api/v1/campaigns', form));
  return () => [a.post('/api/v1/campaigns', { name: 'Offer', templateId, listId })];
}

/** Ends the title of a row in which B has not yet used the API or the worker. */
export const WITH_COLD_B = ', before B has sent anything';

export const CARELESS_WORK = {
  Nothing: () => () => [],

  async 'A template of 400,000 placeholders, and batches of 100'(a) {
    const template = {
      name: 'Many',
      html: '{{a}}'.repeat(400_000),
      variables: [{ key: 'a', type: 'string' }],
    };
    const saved = await a.post('/templates', template);
    if (saved.status >= 300) return () => [a.post('/templates', template)];
    await a.post(`/templates/${saved.body.id}/publish`);
    const { from, to, subject } = emailTo('a@example.com');
    const email = { from, to, subject, template: { id: saved.body.id, variables: { a: 'x' } } };
    const batch = times(100, () => email);
    return () => [a.post('/emails/batch', batch)];
  },

  'A body of 1.7 million unknown fields'(a) {
    const body = `{${times(1_700_000, (n) => `"${n.toString(36)}":0`).join()}}`;
    return () => [a.post('/emails', body)];
  },

  'A letter with three nested loops over (1..9999)'(a) {
    const loops = `${'{% for n in (1..9999) %}'.repeat(3)}${'{% endfor %}'.repeat(3)}`;
    return printing(a, `Dear {{ name }},${loops}`, people(20));
  },

  'A cell of one letter and 30,000 accents': (a) =>
    printing(a, 'Dear {{ note }},', [person(1, { fields: { note: ACCENTED } })]),

  'Ten letters in 200 that break the renderer'(a) {
    // Only the merged letter holds the accents together, so no check of a cell can refuse it.
    const body = 'Dear e{% for n in (1..count) %}{{ accent }}{% endfor %},';
    const fieldsOf = (n) => ({ count: n % 20 ? 1 : 9999, accent: '\u0301'.repeat(3) });
    return printing(
      a,
      body,
      times(200, (n) => person(n + 1, { fields: fieldsOf(n) })),
    );
  },

  async 'Ten images of 4.8 MB and a letterhead, proofed and printed'(a) {
    let body = '';
    for (let n = 0; n < 10; n++) {
      const { id } = dataOf(await a.post('/api/v1/images', formOf({ file: largeJpeg() })));
      body += `![](image:${id} "10mm") `;
    }
    const letterhead = samplePdf(['Example Books']);
    const form = formOf({ name: 'Photos', body, returnAddress: RETURN_ADDRESS, letterhead });
    const templateId = dataOf(await a.post('/api/v1/templates', form)).id;
    const campaign = { name: 'Campaign', templateId, recipients: people(1) };
    return () => [
      ...times(5, () => a.get(`/api/v1/templates/${templateId}/proof`)),
      ...times(4, () => a.post('/api/v1/campaigns', campaign)),
    ];
  },

  async 'A campaign with 600 rejected rows of 85 kB, and previews of an erasure'(a) {
    const templateId = dataOf(await letterTemplate(a, 'Hello')).id;
    const form = formOf({ name: 'Campaign', templateId });
    form.set('file', new Blob([csvOfLongRows(620, (n) => (n < 20 ? '05401' : ''))]), 'list.csv');
    dataOf(await a.post('/api/v1/campaigns', form));
    return () => [a.post('/api/v1/erasures', { recipient: person(7), dryRun: true })];
  },

  '20 emails whose RCPT the relay stalls': (a) => () =>
    times(20, (n) => a.post('/emails', emailTo(`${n}@${STALLED_DOMAIN}`))),

  'No key: 2,048 POSTs that never finish, to each of three paths': (_, url) => () =>
    ['/emails', '/admin/login', '/nowhere'].flatMap((path) =>
      times(2048, () => holdOpen(url, startOfPost(path, 1000), '{')),
    ),

  'Two stalled 13 MB uploads'(a, url) {
    const head = startOfPost('/emails', 14 * MB, `Authorization: Bearer ${a.apiKey}`);
    return () => times(2, () => holdOpen(url, head, `{"html":"${'x'.repeat(13 * MB)}`));
  },

  'Six emails with 39 MB of attachments'(a) {
    const file = (n) => ({ filename: `${n}.bin`, content: randomBytes(13e6).toString('base64') });
    const email = JSON.stringify({ ...emailTo('a@example.com'), attachments: times(3, file) });
    return () => times(6, () => a.post('/emails', email));
  },

  '500 newsletters with no text part'(a) {
    const email = { ...newsletterTo('a@example.com'), text: undefined };
    const batch = JSON.stringify(times(100, () => email));
    return () => times(5, () => a.post('/emails/batch', batch));
  },

  async '50 unread GETs of a 10 MB email'(a, url) {
    const email = { ...emailTo('a@example.com'), html: 'x'.repeat(10 * MB - 1000) };
    const { id } = (await a.post('/emails', email)).body;
    const head = [`GET /emails/${id} HTTP/1.1`, `Authorization: Bearer ${a.apiKey}`];
    return () => times(50, () => holdOpen(url, head));
  },

  'Scheduled batches with 150 recipients, 75 tags and a webhook': (a) =>
    wideBatches(a, 1, { scheduled_at: 'in 1 hour' }),

  'The same, sent at once, with 25 webhooks': (a) => wideBatches(a, 25),

  async '15,000 suppressions at a time, and mail to them, with 25 webhooks'(a) {
    await addWebhooks(a, 25, ['suppression.added', 'email.suppressed']);
    const addresses = (batch, count) => times(count, (n) => `${batch}.${n}@example.com`);
    let batch = 0;
    return () => [
      ...times(150, () => a.post('/suppressions/batch/add', { emails: addresses(batch++, 100) })),
      ...times(500, (n) => a.post('/emails', emailTo(addresses(n % 50, 50)))),
    ];
  },

  'Five batches of 100, each to 150 test addresses'(a) {
    const addresses = (field) => times(50, (n) => `delivered+${field}${n}@resend.dev`);
    const email = { ...emailTo(addresses('to')), cc: addresses('cc'), bcc: addresses('bcc') };
    const batch = JSON.stringify(times(100, () => email));
    return () => times(5, () => a.post('/emails/batch', batch));
  },

  async '2,000 test emails of 30 kB, made from a template'(a, url) {
    const { token } = (await a.post('/api-keys', { name: 'Tests', mode: 'test' })).body;
    const { from, to, subject, html } = newsletterTo('a@example.com');
    const variables = [{ key: 'a', type: 'string' }];
    const template = { name: 'News', html: html.replaceAll('<h2', '{{a}}<h2'), variables };
    const { id } = (await a.post('/templates', template)).body;
    await a.post(`/templates/${id}/publish`);
    const email = { from, to, subject, template: { id, variables: { a: 'Zoë & Co' } } };
    const batch = JSON.stringify(times(100, () => email));
    const tester = new Client(() => url, token);
    return () => times(20, () => tester.post('/emails/batch', batch));
  },

  async '1,000 emails, with 25 webhooks that never answer'(a) {
    await addWebhooks(a, 25, ['email.sent'], () => undefined);
    const batch = JSON.stringify(times(100, () => emailTo('a@example.com')));
    return () => times(10, () => a.post('/emails/batch', batch));
  },

  async '500 emails that each bounce for 50 recipients, and a retry of each'(a) {
    await addWebhooks(a, 1, ['email.bounced', 'suppression.added']);
    let next = 0;
    const email = () => emailTo(times(50, () => `${next++}@${BOUNCING_DOMAIN}`));
    const sent = [];
    const send = async () => {
      const answer = await a.post('/emails/batch', times(100, email));
      sent.push(...(answer.body.data ?? []));
      return answer;
    };
    const retry = ({ id }) => a.post(`/emails/${id}/retry`, { attempt: 1 });
    return () => [...times(5, send), ...sent.slice(0, 500).map(retry)];
  },

  async 'An import of 499,000 rows'(a) {
    const { id } = dataOf(await a.post('/api/v1/lists', { name: 'List' }));
    const form = formWithResidents(499_000);
    return () => [a.post(`/api/v1/lists/${id}/imports`, form)];
  },

  'Campaigns of 200,000 recipients': longCampaigns,

  [`Campaigns of 200,000 recipients${WITH_COLD_B}`]: longCampaigns,

  async 'Two workbooks whose 100 sheets name one 4 MB part'(a) {
    const form = new FormData();
    form.set('file', new Blob([workbookOfOnePart()]), 'list.xlsx');
    const newList = async () => dataOf(await a.post('/api/v1/lists', { name: 'List' })).id;
    const lists = await Promise.all(times(2, newList));
    return () => lists.map((id) => a.post(`/api/v1/lists/${id}/imports`, form));
  },

  async '40 erasures at once'(a) {
    const later = (n) => ({ ...emailTo(`${n}@example.com`), scheduled_at: 'in 1 hour' });
    for (let batch = 0; batch < 200; batch++) await a.post('/emails/batch', times(100, later));
    return () => times(40, (n) => a.post('/api/v1/erasures', { email: `${n}@example.com` }));
  },

  async '1,000 letters of one campaign marked as returned at once, and a preview'(a) {
    const templateId = dataOf(await letterTemplate(a, 'Hello')).id;
    const campaign = { name: 'Offer', templateId, recipients: people(1000) };
    const path = `/api/v1/campaigns/${dataOf(await a.post('/api/v1/campaigns', campaign)).id}`;
    await until(async () => dataOf(await a.get(path)).status === 'completed');
    const letters = dataOf(await a.get(`${path}/letters?limit=1000`));
    return () => [
      ...letters.map(({ id }) => a.post(`/api/v1/letters/${id}/returned`, {})),
      a.post('/api/v1/campaigns/preview', campaign),
    ];
  },

  async '60 pages at a time of recipients and letters with 85 kB of fields'(a) {
    const templateId = dataOf(await letterTemplate(a, 'Hello')).id;
    const sendAt = new Date(Date.now() + 86_400_000).toISOString();
    const form = formOf({ name: 'Campaign', templateId, sendAt });
    form.set('file', new Blob([csvOfLongRows(600, () => '05401')]), 'list.csv');
    const { id, listId } = dataOf(await a.post('/api/v1/campaigns', form));
    const lists = [`recipients?listId=${listId}&`, `campaigns/${id}/letters?`, 'letters?q=reader&'];
    return () => lists.flatMap((list) => times(20, () => a.get(`/api/v1/${list}limit=1000`)));
  },

  'Batches with 200 long names in each email, and 30 pages of them at a time'(a) {
    const named = (field) => fiftyNamed('Zoë Müller '.repeat(18), field);
    const email = {
      ...emailTo(named('to')),
      cc: named('cc'),
      bcc: named('bcc'),
      reply_to: named('r'),
      subject: 'é'.repeat(2000),
    };
    const batch = JSON.stringify(times(100, () => email));
    return () => [
      ...times(3, () => a.post('/emails/batch', batch)),
      ...times(30, () => a.get('/emails?limit=100')),
    ];
  },

  'Batches of two-letter emails, each with 150 names of 750 characters'(a) {
    const named = (field) => fiftyNamed('Zoë van Müller '.repeat(50), field);
    const email = { from: 'orders@example.com', subject: 'Hi', text: 'Hi' };
    const wide = { ...email, to: named('to'), cc: named('cc'), reply_to: named('r') };
    const batch = JSON.stringify(times(100, () => wide));
    return () => [a.post('/emails/batch', batch)];
  },

  'No key: 2,000 connections that fetch the API description or its 1.7 MB viewer': (_, url) => () =>
    ['/openapi.json', '/docs/swagger-ui-bundle.js'].flatMap((path) =>
      askWithoutPause(url, 1000, [`GET ${path} HTTP/1.1`, 'Accept-Encoding: gzip']),
    ),

  'No key: 4,000 connections that ask again at once': (_, url) => () =>
    askWithoutPause(url, 4000, ['GET /emails HTTP/1.1']),

  '4,000 connections that send again at once': (a, url) => () =>
    postWithoutPause(url, 4000, '/emails', a.apiKey, emailTo('a@example.com')),

  'No key: 3,500 connections that post 500 kB with a wrong one'(_, url) {
    const email = { ...emailTo('a@example.com'), html: 'x'.repeat(500_000) };
    return () => postWithoutPause(url, 3500, '/emails', 'so_revoked', email);
  },

  async '50 campaigns of 5,000 at a time, streamed a token to a chunk'(a, url) {
    const templateId = dataOf(await letterTemplate(a, 'Hello')).id;
    const campaign = { name: 'Offer', templateId, recipients: people(5000) };
    return () => streamWithoutPause(url, 50, '/api/v1/campaigns', a.apiKey, campaign);
  },

  async '2,000 single letters at a time, each with 6,000 values'(a, url) {
    const templateId = dataOf(await letterTemplate(a, 'Hello')).id;
    const readings = times(2000, (n) => ({ hour: n % 24, use: n % 9 }));
    const letter = { templateId, to: person(1), fields: { readings } };
    return () => postWithoutPause(url, 2000, '/api/v1/letters', a.apiKey, letter);
  },

  async 'Emails of 97 kB of unclosed tags and no text part, with 25 webhooks'(a, url) {
    await addWebhooks(a, 25, ['email.sent']);
    const html = `<div><a href="https://example.com/item"><li>${'One item. '.repeat(5)}`.repeat(
      990,
    );
    const email = { ...emailTo('a@example.com'), html, text: undefined };
    return () => postWithoutPause(url, 20, '/emails', a.apiKey, email);
  },

  async 'No key: 3,000 connections that scan a QR code or fetch its image'(a, url) {
    const templateId = dataOf(await letterTemplate(a, 'Hello')).id;
    const qrCode = { url: 'https://example.com/offer' };
    await a.post('/api/v1/campaigns', { name: 'Offer', templateId, recipients: people(1), qrCode });
    const [path] = /\/q\/[^"/]+/.exec((await a.get('/api/v1/qr-codes')).text);
    return () =>
      [path, `${path}/image.png`].flatMap((to) =>
        askWithoutPause(url, 1500, [`GET ${to} HTTP/1.1`]),
      );
  },
};
