import { Drafter } from './drafter.js';
import { parseTemplate } from '#email/templates';
import { overloaded } from '#platform/concurrency';

const caller = { account: { id: 'a' }, domainId: null } as any;
const email = (id: string, variables = {}) => ({
  from: 'shop@example.test',
  to: 'ann@example.test',
  subject: 'Hi',
  template: { id, variables },
});
const hundred = (make: (index: number) => object) => Array.from({ length: 100 }, (_, i) => make(i));

/** Every id names this template, which need not keep to the limits on saving one. */
function drafterWith(html: string, variables = []) {
  const content = { from: null, replyTo: [], subject: null, text: null, html, variables };
  const template = { id: 'id', accountId: 'a', ...parseTemplate(content) };
  const seen = { reads: 0, drafts: 0 };
  const senders = { assertMaySend: async () => void seen.drafts++ };
  const templates = { published: async () => (seen.reads++, template) };
  return { drafter: new Drafter(senders as any, templates as any, undefined), seen };
}

function countingHold() {
  const hold = { bytes: 0, grow: (more: number) => void (hold.bytes += more) };
  return hold as any;
}

describe.each(['strict', 'permissive'])('a %s batch', (mode) => {
  const batch = (drafter: Drafter, emails: object[], hold = countingHold()) =>
    drafter.batch(caller, emails, () => hold, mode);

  test('stops at a million placeholders, though they add nothing', async () => {
    const { drafter, seen } = drafterWith(`Hi${'{{a}}'.repeat(350_000)}`);
    const emails = hundred(() => email('t', { a: '' }));
    await expect(batch(drafter, emails)).rejects.toThrow('1,000,000 placeholders');
    expect(seen).toEqual({ reads: 1, drafts: 2 });
  });

  test('stops at 20 MB, and its memory is counted', async () => {
    const { drafter, seen } = drafterWith('{{{A}}}'.repeat(20), [
      { key: 'A', type: 'string', fallback: 'x'.repeat(100_000) },
    ]);
    const hold = countingHold();
    const emails = hundred(() => email('t'));
    await expect(batch(drafter, emails, hold)).rejects.toThrow('20 MB with its templates filled');
    expect(seen.drafts).toBe(10);
    expect(hold.bytes).toBeGreaterThanOrEqual(2 * 20_000_000);
  });

  test('is refused whole when there is no memory for it', async () => {
    const { drafter, seen } = drafterWith('x'.repeat(100_000));
    const full = { grow: () => Promise.reject(overloaded()) };
    await expect(batch(drafter, [email('t')], full)).rejects.toMatchObject({ status: 503 });
    expect(seen.drafts).toBe(0);
  });
});

test('emails that are refused still count towards the limits of a permissive batch', async () => {
  const permissive = (drafter: Drafter, emails: object[]) =>
    drafter.batch(caller, emails, countingHold, 'permissive');
  const { drafter, seen } = drafterWith(`${'x'.repeat(1_900_000)}{{{A}}}`);

  const withoutValues = hundred((index) => email(`t${index}`));
  await expect(permissive(drafter, withoutValues)).rejects.toThrow("A batch's templates must not");
  expect(seen.reads).toBe(12);

  const withoutAddress = hundred(() => ({ ...email('t', { A: '' }), to: 'nobody' }));
  await expect(permissive(drafter, withoutAddress)).rejects.toThrow('20 MB with its templates');
});

test('the fullest template that can be saved makes a whole batch', async () => {
  const { drafter } = drafterWith('{{a}}'.repeat(10_000));
  const emails = hundred(() => email('t', { a: 'x' }));
  const { drafts } = await drafter.batch(caller, emails, countingHold);
  expect(drafts.map(({ html }) => html)).toEqual(Array(100).fill('x'.repeat(10_000)));
});
