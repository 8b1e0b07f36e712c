#!/usr/bin/env node
// From a CSV file to printed letters:
//   SENDONCE_API_KEY=... node examples/csv-to-paper.js [file.csv]
import { readFile, writeFile } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const { SENDONCE_URL = 'http://127.0.0.1:3000', SENDONCE_API_KEY } = process.env;
const beside = (name) => new URL(name, import.meta.url);
const [csvPath] = process.argv.slice(2);

if (!SENDONCE_API_KEY) {
  console.error('Set SENDONCE_API_KEY to the key that `npm start` prints.');
  process.exit(1);
}

async function call(path, body, headers) {
  const isJson = body && !(body instanceof FormData);
  const response = await fetch(`${SENDONCE_URL}/api/v1/${path}`, {
    method: body ? 'POST' : 'GET',
    body: isJson ? JSON.stringify(body) : body,
    headers: {
      'x-api-key': SENDONCE_API_KEY,
      ...(isJson && { 'content-type': 'application/json' }),
      ...headers,
    },
  });
  if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
  return response;
}

const dataOf = async (response) => (await (await response).json()).data;

const template = await dataOf(
  call('templates', {
    name: 'Spring offer',
    body: await readFile(beside('letter.md'), 'utf8'),
    returnAddress: {
      name: 'Example Books',
      addressLine1: '1 Church Street',
      city: 'Burlington',
      state: 'VT',
      postalCode: '05401',
    },
  }),
);

const list = await dataOf(call('lists', { name: 'Customers' }));
const form = new FormData();
const csv = await readFile(csvPath ?? beside('customers.csv'));
form.set('file', new Blob([csv]), basename(csvPath ?? 'customers.csv'));
const report = await dataOf(call(`lists/${list.id}/imports`, form));
console.log(`Imported ${report.imported} of ${report.total} rows`);
for (const { row, message } of report.rejected) console.log(`  row ${row} rejected: ${message}`);

// The key names the intent, "this offer to this list", so every attempt carries the same one.
const key = { 'Idempotency-Key': `spring-offer-${list.id}` };
const order = {
  name: 'Spring offer',
  templateId: template.id,
  listId: list.id,
  qrCode: { url: 'https://example.com/spring' },
};
let campaign;
for (const attempt of ['First request', 'Retry']) {
  const response = await call('campaigns', order, key);
  campaign = await dataOf(response);
  console.log(`${attempt}: ${response.status}, campaign ${campaign.id}`);
}

while (['pending', 'processing'].includes(campaign.status)) {
  await sleep(250);
  const { progress, delay } = campaign;
  campaign = await dataOf(call(`campaigns/${campaign.id}`));
  if (campaign.progress !== progress) console.log(`  ${campaign.progress}%`);
  if (campaign.delay && campaign.delay !== delay) console.log(`  waiting: ${campaign.delay}`);
}
console.log(`${campaign.status}: ${campaign.letters.sent} letters sent`);
if (campaign.status !== 'completed') throw new Error(campaign.error ?? campaign.status);

const [letter] = await dataOf(call(`campaigns/${campaign.id}/letters?limit=1`));
const pdf = await call(`letters/${letter.id}/pdf`);
await writeFile('first-letter.pdf', pdf.body);
console.log(`The first letter: ${resolve('first-letter.pdf')}`);
console.log(`Its batch, in the print folder: ${letter.batchId}.pdf`);
