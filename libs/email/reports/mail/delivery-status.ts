import { bounceOf, causeIn, STATUS_CODE, type Cause } from '../cause.js';
import { MAX_RECIPIENTS, type Finding } from '../make-report.js';
import type { ReportKind } from '../report.js';
import { addressesIn, fieldValue, type Field } from './fields.js';
import { causeInPassage, passagesIn, replyIn } from './passages.js';
import type { Sections } from './sections.js';

const RECIPIENT_FIELDS = [
  'original-recipient',
  'final-recipient',
  'action',
  'status',
  'diagnostic-code',
];

const ACTIONS: [RegExp, ReportKind][] = [
  [/^(?:fail|expired)/i, 'bounced'],
  [/^delay/i, 'delayed'],
  [/^(?:delivered|success)/i, 'delivered'],
  [/^(?:relayed|expanded|deliverable)/i, 'relayed'],
];
/** For a block with no action. With one, `failed` can carry a 4.x.x status. */
const STATUS_CLASSES: Partial<Record<string, ReportKind>> = {
  2: 'relayed',
  4: 'delayed',
  5: 'bounced',
};

/** One finding for each recipient of a delivery status notification (RFC 3464 and RFC 6533). */
export function readDeliveryStatus({ fields, notice }: Sections): Finding[] {
  const blocks = recipientBlocks(fields);
  const finals = blocks.map((block) => addressIn(block, 'final-recipient'));
  const passages = passagesIn(notice, finals);
  return blocks.flatMap((block, at) => {
    const action = fieldValue(block, 'action');
    const status = fieldValue(block, 'status');
    const kind =
      ACTIONS.find(([pattern]) => pattern.test(action))?.[1] ?? STATUS_CLASSES[status.charAt(0)];
    if (!kind) return [];

    const final = finals[at] ?? '';
    const passage = passages.get(final) || (blocks.length === 1 ? notice : '');
    const said = withoutType(fieldValue(block, 'diagnostic-code'));
    const diagnostic = said || (replyIn(passage) ?? status);
    const bounce =
      kind === 'bounced'
        ? bounceOf(causeOf(final, said, status, passage), `${status} ${diagnostic}`)
        : undefined;
    // The original recipient is the one that we sent to, if the mail was then forwarded.
    const recipients = [addressIn(block, 'original-recipient') || final];
    return [{ kind, bounce, recipients, diagnostic }];
  });
}

/** Blank lines between blocks are often missing or misplaced, so a repeated name starts the next. */
function recipientBlocks(fields: Field[]): Field[][] {
  const blocks: Field[][] = [];
  for (const field of fields.filter(([name]) => RECIPIENT_FIELDS.includes(name))) {
    const block = blocks.at(-1);
    if (block && !startsNextBlock(block, field[0])) block.push(field);
    else blocks.push([field]);
  }
  return blocks
    .filter((block) => block.some(([name]) => name.endsWith('-recipient')))
    .slice(0, MAX_RECIPIENTS);
}

function startsNextBlock(block: Field[], name: string): boolean {
  const names = block.map(([each]) => each);
  // This field is optional and comes first, so the block above may simply lack it.
  const isAfterWholeBlock = names.includes('final-recipient') && names.includes('status');
  return names.includes(name) || (name === 'original-recipient' && isAfterWholeBlock);
}

const withoutType = (value: string) => value.replace(/^[\w-]{1,40} ?;\s*/, '');

function addressIn(block: Field[], name: string): string {
  // RFC 6533 may spell a letter outside ASCII as \x{E9}.
  const value = withoutType(fieldValue(block, name)).replace(
    /\\x\{(10[\da-f]{4}|[\da-f]{2,5})\}/gi,
    (_, hex: string) => String.fromCodePoint(parseInt(hex, 16)),
  );
  return addressesIn(`<${value}>`)[0] ?? '';
}

function causeOf(
  recipient: string,
  said: string,
  status: string,
  passage: string,
): Cause | undefined {
  const ofStatus = causeIn(STATUS_CODE.exec(status)?.[0] ?? '');
  const ofWords = causeInPassage(passage, recipient, said);
  if (ofWords === 'NoEmail') return ofStatus ?? ofWords;
  // Sendmail, whose transcript marks replies so, gives 5.1.1 to any refused recipient.
  const isStatusGuessed = ofStatus === 'NoEmail' && passage.includes('<<< ');
  return ofWords ?? (isStatusGuessed ? undefined : ofStatus);
}
