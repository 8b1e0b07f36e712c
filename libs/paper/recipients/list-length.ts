import { MAX_ROWS } from '#paper/tables';
import { invalid } from '#platform/errors';
import { counted } from '#platform/text';

/** A preview and a draft's review keep something in memory for each recipient. Any one file fits. */
const MAX_RECIPIENTS = MAX_ROWS;

/** Only a list that version 0.1.0 stored can be over the limit already. */
export function assertListLength({ recipientCount }: { recipientCount: number }): void {
  if (recipientCount <= MAX_RECIPIENTS) return;
  const most = counted(MAX_RECIPIENTS, 'recipients');
  throw invalid('listId', `A list can have at most ${most}: use several lists`);
}
