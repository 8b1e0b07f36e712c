import assert from 'node:assert/strict';
import { clone, ID } from '../harness/clone.js';
import { show, time } from '../harness/figures.js';
import { get } from '../harness/get.js';
import { paperClient } from '../harness/paper.js';
import { residents } from '../harness/samples.js';

const LETTERS = 1_000_000;

const oneOf = (words, by) => `(ARRAY['${words.join("','")}'])[1 + ${by} % ${words.length}]`;
const madeUp = (from) =>
  `initcap(translate(left(md5((${from})::text), 8), '0123456789', 'hiklnoprtu'))`;
const ADDRESS = {
  name: `${oneOf(['Mary', 'James', 'Linda', 'Omar', 'Mei', 'Ana', 'Sam'], 'n')} || ' ' ||
    CASE WHEN n % 100 = 0 THEN 'Smith' ELSE ${madeUp('n % 200003')} END`,
  addressLine1: `1 + n % 997 || ' ' || ${madeUp('-(n % 5003)')} || ${oneOf([' Road', ' Street', ' Street', ' Street'], 'n')}`,
  // Only the oldest letters went to Norwich.
  city: `CASE WHEN n <= ${LETTERS / 5} THEN 'Norwich' ELSE 'Louisville' END`,
  postalCode: `(10000 + n % 30011)::text`,
};
const REFERENCE = `'INV-' || n`;

/** The text index is built afterwards, as filling it a row at a time would take minutes. */
async function fill(rig, paper) {
  const { id: templateId } = await paper.template();
  await paper.create('/letters', { to: residents(1)[0], templateId });
  const [{ indexdef }] = await rig.sql(
    `SELECT indexdef FROM pg_indexes WHERE indexname = 'letter_words_by_word'`,
  );
  await rig.sql(`CREATE TABLE sample_letters AS TABLE letters;
    CREATE TABLE sample_letter_words AS TABLE letter_words;
    DROP INDEX letter_words_by_word; ALTER TABLE letters DISABLE TRIGGER ALL`);
  const fields = Object.entries(ADDRESS).map(([name, value]) => `'${name}', ${value}`);
  const text = `lower(concat_ws(' ', ${Object.values(ADDRESS)}, 'inv', n))`;
  await Promise.all([
    clone(rig, 'letters', [1, LETTERS], {
      id: ID,
      address_key: 'md5(n::text)::uuid',
      recipient: `sample.recipient::jsonb || jsonb_build_object(${fields})`,
      client_reference: REFERENCE,
    }),
    clone(rig, 'letter_words', [1, LETTERS], {
      letter_id: ID,
      words: `array_to_tsvector(string_to_array(${text}, ' '))`,
    }).then(() => rig.sql(`SET maintenance_work_mem = '512MB'; ${indexdef}`)),
  ]);
  await rig.sql('ALTER TABLE letters ENABLE TRIGGER ALL');
  await rig.sql('VACUUM ANALYZE letters, letter_words');
}

/** The first page of a search among one account's letters, for rare words and for common ones. */
export async function search(rig) {
  console.log(`\nSearch among ${show(LETTERS)} letters`);
  const api = await rig.sendonce('api');
  await fill(rig, paperClient(rig, api));
  const [{ recipient, reference }] = await rig.sql(
    `SELECT recipient, client_reference AS reference FROM letters, (SELECT 345677 AS n) one WHERE id = ${ID}`,
  );

  for (const [title, q, isFound = true] of [
    ['a rare surname', recipient.name.split(' ')[1]],
    ['a full name', recipient.name],
    ['a street address', recipient.addressLine1],
    ['a postal code', recipient.postalCode],
    ['a reference', reference],
    ['a surname of 1%', 'Smith'],
    ['a word of 75%', 'Street'],
    ['one character', 's'],
    ['a word of the oldest 20%', 'Norwich'],
    ['common words, never together', 'Smith Street', false],
    ['a word that none has', 'Zyzzyva', false],
  ]) {
    const query = new URLSearchParams({ q });
    let newest;
    await time(`API: ${title}`, 5, async () => {
      const { data } = (await get(rig, api, `/api/v1/letters?${query}`)).body;
      assert.equal(data.length > 0, isFound);
      for (const word of q.toLowerCase().split(' '))
        assert.ok(data.every((letter) => JSON.stringify(letter).toLowerCase().includes(word)));
      [newest] = data;
    });
    await time(`Console: ${title}`, 5, async () => {
      const { text } = await get(rig, api, `/admin/search?${query}`);
      if (isFound) assert.ok(text.includes(newest.id));
    });
  }
}
