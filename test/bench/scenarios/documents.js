import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { until } from '../../support/index.js';
import { formOf, packed, samplePdf, textAt } from '../../support/sample-pdfs.js';
import { show, time } from '../harness/figures.js';
import { get } from '../harness/get.js';
import { newKey } from '../harness/load.js';
import { paperClient } from '../harness/paper.js';
import { letterTo, PARAGRAPHS, residents, RETURN_ADDRESS } from '../harness/samples.js';

const [RESIDENT] = residents(1);

/** Each is different, so that nothing known of an earlier file can help. */
function statement(pages) {
  const line = (_, n) => textAt(`${newKey()} Catalog item ${n + 1}`, 72, 480 - 14 * n);
  const page = () => ({ draw: Array.from({ length: 30 }, line).join('\n') });
  return samplePdf(Array.from({ length: pages }, page));
}

/** A picture of noise, which does not compress: 3 bytes for each pixel. */
function picture(side, draw, size) {
  const entries = `/Subtype /Image /Width ${side} /Height ${side} /ColorSpace /DeviceRGB /BitsPerComponent 8 /Filter /FlateDecode`;
  const page = { draw: `${draw} cm /I Do`, resources: '/XObject << /I 500 0 R >>', size };
  return samplePdf([page], { objects: { 500: packed(randomBytes(3 * side * side), entries) } });
}

/** Single letters, ready-made PDFs, enclosures and postcards, from the request to the printed file. */
export async function documents(rig) {
  console.log('\nDocuments');
  const api = await rig.sendonce('api', { LETTER_WAIT_SECONDS: '0' });
  await rig.sendonce('worker', { LETTER_WAIT_SECONDS: '0' });
  const paper = paperClient(rig, api);
  const template = async (parts) =>
    (
      await paper.create(
        '/templates',
        formOf({ name: 'Offer', returnAddress: RETURN_ADDRESS, ...parts }),
      )
    ).id;
  const body = letterTo('{{ name }}');
  const plain = await template({ body });

  async function single(title, pages, requestOf) {
    const runs = 5;
    const requests = Array.from({ length: 2 * runs }, requestOf);
    const post = () => paper.create('/letters', requests.pop());
    const isSent = async ({ id }) =>
      (await get(rig, api, `/api/v1/letters/${id}`)).body.data.status === 'sent';
    const printed = (letter) => until(() => isSent(letter), { interval: 10 });
    const letters = [];
    await time(`${title}, to the answer`, runs, async () => letters.push(await post()));
    for (const letter of letters) await printed(letter);
    await time(`${title}, to printed`, runs, async () => printed(await post()));
    paper.collect(2 * runs, pages);
  }
  const upload = (fileOf) => () => formOf({ to: RESIDENT, file: fileOf() });
  await single('Letter from a template', 1, () => ({ to: RESIDENT, templateId: plain }));
  await single(
    'PDF of 1 page',
    1,
    upload(() => statement(1)),
  );
  await single(
    'PDF of 60 pages',
    60,
    upload(() => statement(60)),
  );
  await single(
    'PDF of 9 MB',
    1,
    upload(() => picture(1730, '400 0 0 400 100 72')),
  );

  const enclosures = [statement(1), statement(2)];
  const card = {
    paper: 'postcard-4x6',
    body: `Dear {{ name }},\n\n${PARAGRAPHS[2]}`,
    front: picture(1300, '450 0 0 306 0 0', [450, 306]),
  };
  const kinds = [
    ['letters', 1, plain],
    ['PDFs of 3 pages', 3, await template({ document: statement(3) })],
    ['letters with 2 enclosures', 4, await template({ body, enclosures })],
    ['postcards with a 5 MB front', 2, await template(card)],
  ];
  for (const [count, runs] of [
    [50, 3],
    [3000, 1],
  ]) {
    const listId = await paper.importList(count);
    for (const [kind, pages, templateId] of kinds) {
      const preview = async () => {
        const plan = await paper.create('/campaigns/preview', {
          name: 'Offer',
          templateId,
          listId,
        });
        assert.deepEqual([plan.letters, plan.pages], [count, count * pages]);
      };
      const print = () => paper.print(templateId, listId, {});
      await time(`${show(count)} ${kind}: preview`, runs, preview, count);
      await time(`${show(count)} ${kind}: printed`, runs, print, count);
      paper.collect(count * runs, pages);
    }
  }
}
