import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { newKey } from './load.js';
import { csvOf, letterTo, residents, RETURN_ADDRESS } from './samples.js';

const UNPRINTED_BATCH = `SELECT FROM handovers
  WHERE lane = $1 AND state IN ('queued', 'claimed', 'handing_over') LIMIT 1`;

/** The paper API's steps, as a client takes them. */
export function paperClient({ account, stack }, api) {
  const create = async (path, body) => {
    const {
      status,
      body: answer,
      text,
    } = await account.post(`/api/v1${path}`, body, { api, key: newKey() });
    assert.ok(status < 300, text);
    return answer.data;
  };
  return {
    create,
    template: () =>
      create('/templates', {
        name: 'Offer',
        body: letterTo('{{ name }}'),
        returnAddress: RETURN_ADDRESS,
      }),

    async importList(count) {
      const { id } = await create('/lists', { name: 'Residents' });
      const form = new FormData();
      form.set('file', new Blob([csvOf(residents(count))]), 'residents.csv');
      assert.equal((await create(`/lists/${id}/imports`, form)).imported, count);
      return id;
    },

    async print(templateId, listId, more = { qrCode: { url: 'https://shop.example.com/offer' } }) {
      const { id } = await create('/campaigns', { name: 'Offer', templateId, listId, ...more });
      for (const deadline = Date.now() + 20 * 60_000; Date.now() < deadline; await sleep(50)) {
        // The API counts every letter for each answer, which would take CPU from what is measured.
        if ((await stack.sql(UNPRINTED_BATCH, [id])).length > 0) continue;
        const { data } = (await account.get(`/api/v1/campaigns/${id}`, { api })).body;
        if (data.status === 'completed') return id;
        assert.notEqual(data.status, 'failed', data.error);
      }
      throw new Error('The campaign did not complete');
    },

    /** Empties the print folder, and checks that it held this many different letters of so many pages. */
    collect(count, pagesEach = 1) {
      const letters = [];
      let pages = 0;
      for (const name of readdirSync(stack.printFolder).filter((name) =>
        /^[^.].*\.json$/.test(name),
      )) {
        const manifest = join(stack.printFolder, name);
        letters.push(...JSON.parse(readFileSync(manifest, 'utf8')).letters);
        const pdf = manifest.replace(/json$/, 'pdf');
        pages += readFileSync(pdf, 'latin1').match(/\/Type ?\/Page\b/g).length;
        for (const file of [manifest, pdf]) rmSync(file);
      }
      assert.deepEqual([letters.length, new Set(letters.map(({ id }) => id)).size], [count, count]);
      assert.equal(pages, count * pagesEach);
    },
  };
}
