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

test.each(releases())('letters left waiting by %s read as its proofs did', async (release) => {
  const stack = await startStack({ apis: 0, workers: 0 });
  try {
    const { account, recorded } = await upgradeFrom(release, stack);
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
  } finally {
    await stack.stop();
  }
});
