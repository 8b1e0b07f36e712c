import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import jsQR from 'jsqr';
import { startStack, until } from '../support/index.js';
import { manifestsIn, PaperClient, people } from '../support/paper.js';
import { startReceiver } from '../support/receiver.js';

const PUBLIC_URL = 'https://mail.example.test';
const url = 'https://example.test/offer';
const [WIDTH, HEIGHT] = [1700, 800];

/** What a phone would read from the top of that page. */
function linkOn(pdf, page) {
  const args = ['-gray', '-r', 200, '-f', page, '-l', page, '-W', WIDTH, '-H', HEIGHT];
  const picture = execFileSync('pdftoppm', args.map(String), { input: pdf, maxBuffer: 1e8 });
  const grey = picture.subarray(-WIDTH * HEIGHT);
  const colours = new Uint8ClampedArray(grey.length * 4).map((_, place) => grey[place >> 2]);
  return jsQR(colours, WIDTH, HEIGHT)?.data;
}

let stack, account, paper;
beforeAll(async () => {
  stack = await startStack({ env: { PUBLIC_URL, ALLOW_PRIVATE_URLS: 'true' } });
  account = await stack.account();
  paper = new PaperClient(account);
});
afterAll(() => stack?.stop());

async function print(count) {
  const campaign = await paper.finished(await paper.campaign(people(count), { qrCode: { url } }));
  const [{ file, letters }] = manifestsIn(stack.printFolder, campaign);
  const pdf = readFileSync(join(stack.printFolder, file));
  return { campaign, links: letters.map(({ firstPage }) => linkOn(pdf, firstPage)) };
}

test('each printed letter has its own link, whose scans count for its recipient', async () => {
  const receiver = await startReceiver(stack);
  await account.post('/webhooks', { endpoint: receiver.url, events: ['qr_code.scanned'] });
  const { campaign, links } = await print(2);
  expect(new Set([...links, campaign.qrCode.trackingUrl]).size).toBe(3);

  const scan = () => stack.anonymous.get(links[1].replace(PUBLIC_URL, ''));
  for (const { headers } of await Promise.all([scan(), scan()])) expect(headers.location).toBe(url);
  const scanned = await paper.letters(campaign, 'scanned=true');
  expect(scanned).toMatchObject([{ recipient: { name: 'Reader 2' }, scans: 2 }]);

  const [{ id, recipientId }] = scanned;
  await until(() => receiver.requests.length === 2);
  expect(receiver.requests[0].event).toMatchObject({
    type: 'qr_code.scanned',
    data: { campaignId: campaign.id, letterId: id, recipientId },
  });
  expect(linkOn((await account.get(`/api/v1/letters/${id}/pdf`)).bytes, 1)).toBe(links[1]);
});

test('without PUBLIC_URL a letter bears the destination itself', async () => {
  await Promise.all(
    [stack.apis[0], stack.workers[0]].map((app) => app.restart({ PUBLIC_URL: '' })),
  );
  const { campaign, links } = await print(1);
  expect([links, campaign.qrCode.trackingUrl]).toEqual([[url], null]);
});
