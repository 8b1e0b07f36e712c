import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { startStack } from '../support/index.js';
import { manifestsIn, PaperClient } from '../support/paper.js';
import { releases, upgradeFrom } from '../upgrade/load-fixture.js';

// The rest of the upgrade is in test/e2e/upgrade.spec.ts. This part needs pdftotext.

function textOf(file: string, { firstPage, pageCount }): string {
  const pages = ['-f', firstPage, '-l', firstPage + pageCount - 1].map(String);
  const text = execFileSync('pdftotext', [...pages, file, '-'], { encoding: 'utf8' });
  return text.replace(/\s+/g, ' ').trim();
}

const ANSWERED_N = `UPDATE recipients SET fields = fields || '{"member": "N"}' WHERE name = 'Bob Brown'`;

test.each(releases())('letters left waiting by %s read as its proofs did', async (release) => {
  const stack = await startStack({ apis: 0, workers: 0 });
  try {
    const { account, recorded } = await upgradeFrom(release, stack, ANSWERED_N);
    await stack.addWorker();
    const printed = {};
    for (const campaign of [recorded.campaigns.fromCsv, recorded.campaigns.fromXlsx]) {
      await new PaperClient(account).finished(campaign);
      for (const { file, letters } of manifestsIn(stack.printFolder, campaign)) {
        for (const letter of letters) {
          printed[letter.id] = textOf(join(stack.printFolder, file), letter);
        }
      }
    }
    expect(Object.keys(printed)).toHaveLength(5);
    expect(recorded.letterTexts).toMatchObject(printed);

    // A new campaign to the same list does not guess at its N or its 3/7/2027.
    const paper = new PaperClient(account);
    const { listId, templateId } = await paper.get(`campaigns/${recorded.campaigns.fromCsv.id}`);
    const { unprintable } = await paper.post('campaigns/preview', {
      name: 'New',
      listId,
      templateId,
    });
    expect(unprintable).toMatchObject([
      { name: 'Bob Brown', reason: expect.stringMatching(/^member is not true or false/) },
      { name: 'Cy Clark', reason: expect.stringMatching(/^renews is not a date/) },
    ]);
  } finally {
    await stack.stop();
  }
});
