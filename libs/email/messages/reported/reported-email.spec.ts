import fc from 'fast-check';
import { nextRound } from '../copies.js';
import { lastEventOf, recipientsOf, resultFor, type Progress } from '../progress.js';
import type { EmailReport } from './email-report.js';
import { ReportedEmail, type StoredEmail } from './reported-email.js';

const [ANN, BOB] = ['Ann@example.test', 'bob@example.test'];
const KINDS = ['relayed', 'delayed', 'delivered', 'bounced', 'complained'] as const;

const result = (status, round?) => ({
  status,
  reply: status,
  relay: 'main',
  ...(round && { round }),
});

const stored = (state, results, more = {}, envelopeTo = Object.keys(results)): StoredEmail => ({
  id: 'email',
  accountId: 'account',
  envelopeTo,
  isContentRemoved: false,
  state,
  mark: null,
  progress: { results },
  events: [],
  ...more,
});

const report = (kind, more = {}): EmailReport => ({
  emailId: 'email',
  round: 0,
  source: 'ses',
  recipients: [ANN.toLowerCase()],
  kind,
  bounce: kind === 'bounced' ? { type: 'Permanent', subType: 'General' } : undefined,
  suppresses: kind === 'complained',
  detail: `It was ${kind}`,
  ...more,
});

/** Commits each group of reports as the recorder does, through JSON as the database would. */
function commit(email: StoredEmail, ...groups: EmailReport[][]) {
  const seen = { outcomes: [], news: [], settled: [], suppressed: [], history: [], undone: [] };
  for (const group of groups) {
    const taken = new ReportedEmail(structuredClone(email));
    seen.outcomes.push(...group.map((one) => taken.take(one)));
    seen.news.push(...taken.news.map(({ place, round, kind }) => `${place} ${round} ${kind}`));
    seen.undone.push(...taken.undone.map(({ kind }) => kind));
    seen.settled.push(...taken.settled);
    seen.suppressed.push(...taken.suppressing.map((event) => taken.addressOf(event)));
    const { state = email.state, progress = email.progress, detail } = taken.revision() ?? {};
    if (detail) seen.history.push(detail);
    const events = new Set([...taken.stored.events, ...taken.saved]);
    for (const event of taken.dropped) events.delete(event);
    email = JSON.parse(JSON.stringify({ ...email, state, progress, events: [...events] }));
  }
  const recipients = recipientsOf(email.envelopeTo, email);
  const statuses = recipients.map(({ status }) => status);
  return { ...seen, email, recipients, statuses, lastEvent: lastEventOf(email, null) };
}

/** Ann's email, queued for her again. With `then`, that round has ended so. */
function sentAgain(email: StoredEmail, then?): StoredEmail {
  const before = email.progress as Progress;
  const round = nextRound(email.envelopeTo, before, [ANN]);
  const news = then ? { [ANN]: result(then, round.round) } : resultFor([ANN], 'queued', null);
  const progress = { ...round, results: { ...before.results, ...news } };
  return { ...email, state: then ?? 'queued', progress };
}

const unknown = stored('unknown', { [ANN]: result('unknown') });
const sent = stored('sent', { [ANN]: result('sent') });

test('any order, grouping and repetition of the same reports ends alike', () => {
  const both = stored('unknown', { [ANN]: result('unknown'), [BOB]: result('sent') });
  const starts = [sent, unknown, both, sentAgain(both, 'unknown'), sentAgain(unknown, 'sent')];
  const reports = fc.array(
    fc
      .tuple(
        fc.constantFrom(...KINDS),
        fc.nat(2),
        fc.subarray([ANN, BOB, 'eve@example.test'], { minLength: 1 }),
        fc.boolean(),
      )
      .map(([kind, round, recipients, isDead]) =>
        report(kind, { round, recipients, ...(kind === 'bounced' && { suppresses: isDead }) }),
      ),
    { minLength: 1, maxLength: 6 },
  );
  const cases = reports.chain((once) =>
    fc.tuple(
      fc.constantFrom(...starts, sentAgain(unknown)),
      fc.constant(once),
      fc.shuffledSubarray([...once, ...once], { minLength: 2 * once.length }),
      fc.nat(2 * once.length),
    ),
  );
  const endOf = ({ email, recipients, lastEvent, suppressed }) => ({
    state: email.state,
    lastEvent,
    recipients: recipients.map(({ status, possible_copies }) => [status, possible_copies]),
    suppressed: suppressed.toSorted(),
    // A delay notice is kept only while it is news.
    events: email.events
      .filter(({ kind }) => kind !== 'delayed')
      .map(({ place, round, kind, suppresses }) => `${place} ${round} ${kind} ${suppresses}`)
      .sort(),
  });
  fc.assert(
    fc.property(cases, ([start, once, shuffled, cut]) => {
      const mixed = commit(
        start,
        shuffled.slice(0, cut),
        ...shuffled.slice(cut).map((one) => [one]),
      );
      expect(endOf(mixed)).toEqual(endOf(commit(start, once)));
      expect(mixed.news).toEqual([...new Set(mixed.news)]);
      expect(mixed.suppressed).not.toContain('eve@example.test');
    }),
    { seed: 14, numRuns: 1000 },
  );
});

test.each([
  [['delivered', 'bounced', 'complained', 'bounced'], ['delivered']],
  [['bounced', 'delivered', 'delivered', 'relayed'], ['delivered']],
  [['delivered', 'complained'], []],
])('after %j the rates take back %j', (kinds, undone) => {
  expect(commit(sent, ...kinds.map((kind) => [report(kind)])).undone).toEqual(undone);
});

test.each([
  [['delivered'], 'delivered', 'delivered'],
  [['delayed'], 'sent', 'delivery_delayed'],
  [['delivered', 'delayed'], 'delivered', 'delivered'],
  [['bounced', 'delivered'], 'bounced', 'bounced'],
  [['delivered', 'bounced'], 'bounced', 'bounced'],
  [['complained', 'delivered'], 'complained', 'complained'],
  [['relayed'], 'sent', 'sent'],
])('%j settles an unknown as %s', (kinds, status, lastEvent) => {
  const end = commit(unknown, ...kinds.map((kind) => [report(kind)]));
  expect(end).toMatchObject({ statuses: [status], lastEvent, settled: [ANN] });
  expect(end.email.state).toBe('sent');
  expect(end.history).toEqual(['Resolved by a report from ses: the relay took it.']);
});

test('a report settles only the recipient whom it names', () => {
  const both = stored('unknown', { [ANN]: result('unknown'), [BOB]: result('unknown') });
  expect(commit(both, [report('delivered')])).toMatchObject({
    statuses: ['delivered', 'unknown'],
    lastEvent: 'unknown',
  });
});

test.each(['queued', 'deferred', 'bounced', 'failed', 'suppressed', 'canceled'])(
  'a recipient who is %s was never handed over, so no report is about them',
  (status) => {
    const email = stored('sent', { [ANN]: { status, reply: null }, [BOB]: result('sent') });
    const end = commit(email, [report('complained')]);
    expect(end).toMatchObject({ outcomes: ['unmatched'], suppressed: [], email });
  },
);

test('only mail about an email with one recipient may name another address', () => {
  const forwarded = { recipients: ['home@example.test'], suppresses: true };
  const byMail = report('bounced', { ...forwarded, source: 'mail' });
  expect(commit(sent, [byMail])).toMatchObject({ statuses: ['bounced'], suppressed: [ANN] });
  expect(commit(sent, [report('bounced', forwarded)]).outcomes).toEqual(['unmatched']);
  const both = stored('sent', { [ANN]: result('sent'), [BOB]: result('sent') });
  expect(commit(both, [byMail, { ...byMail, recipients: [] }]).email).toEqual(both);
});

test('a complaint by one of several counts only if the email had just one of them', () => {
  const both = stored('sent', { [ANN]: result('sent'), [BOB]: result('sent') });
  const by = (...recipients) => [report('complained', { recipients, isRecipientUncertain: true })];
  expect(commit(both, by(ANN, BOB)).suppressed).toEqual([]);
  expect(commit(both, by(BOB, 'eve@example.test')).suppressed).toEqual([BOB]);
});

describe('after a resend', () => {
  test.each(KINDS)('that has not gone, %s stops it', (kind) => {
    const end = commit({ ...sentAgain(unknown), state: 'claimed' }, [report(kind)]);
    expect(end.email.state).toBe('sent');
    expect(end.history[0]).toMatch(/It will not be sent again/);
    expect(end.recipients[0].possible_copies).toBeUndefined();
  });

  test('that has gone, there may be two copies', () => {
    const end = commit(sentAgain(unknown, 'sent'), [report('delivered')]);
    expect(end.recipients[0]).toMatchObject({ status: 'delivered', possible_copies: 2 });
    expect(end.history[0]).toMatch(/there may be two copies/);
  });

  test.each(['sent', 'unknown'])("the first copy's bounce leaves the second %s", (status) => {
    const end = commit(sentAgain(unknown, status), [report('bounced')]);
    expect(end).toMatchObject({ statuses: [status], lastEvent: status, news: [] });
  });

  test("the second copy's bounce does not hide that the first arrived", () => {
    const reports = [report('delivered'), report('bounced', { round: 1 })];
    expect(commit(sentAgain(unknown, 'sent'), reports).statuses).toEqual(['delivered']);
  });
});

test('a retry goes ahead whatever more is said of the copy that bounced, short of a complaint', () => {
  const retried = sentAgain(commit(sent, [report('bounced')]).email);
  const stale = ['bounced', 'delivered', 'delayed', 'relayed'].map((kind) => report(kind));
  expect(commit(retried, stale)).toMatchObject({ statuses: ['queued'], news: [] });
  expect(commit(retried, [report('complained')]).statuses).toEqual(['complained']);
});

describe('a report that comes before the record', () => {
  const mark = { relay: 'main', recipients: [ANN] };
  const early = commit(stored('handing_over', {}, { mark }, [ANN, BOB]), [
    report('complained'),
    report('complained'),
    report('complained', { recipients: [BOB] }),
  ]);
  const recordedAs = (state) =>
    commit({ ...early.email, state, progress: { results: { [ANN]: result(state) } } }, []);

  test('waits, if it is about someone in the mark', () => {
    expect(early).toMatchObject({
      outcomes: ['recorded', 'repeated', 'unmatched'],
      suppressed: [],
    });
    expect(early.email.state).toBe('handing_over');
  });

  test.each(['sent', 'unknown'])('applies once that says %s', (state) => {
    expect(recordedAs(state)).toMatchObject({
      statuses: ['complained', 'queued'],
      suppressed: [ANN],
    });
  });

  test('is dropped if the relay refused the message', () => {
    expect(recordedAs('failed')).toMatchObject({ suppressed: [], email: { events: [] } });
  });
});

test('a report leaves an email with the worker that is sending to its other recipients', () => {
  const claimed = stored('claimed', { [ANN]: result('sent') }, {}, [ANN, BOB]);
  const { email } = commit(claimed, [report('delivered')]);
  expect(email).toMatchObject({ state: 'claimed', progress: claimed.progress });
  expect(commit({ ...email, state: 'queued' }, []).statuses).toEqual(['delivered', 'queued']);
});

test('a canceled email stays so, unless a report shows that its unknown copy went', () => {
  const partly = stored('canceled', { [ANN]: result('sent') }, {}, [ANN, BOB]);
  expect(commit(partly, [report('delivered')]).lastEvent).toBe('canceled');
  const resent = sentAgain(stored('unknown', { [ANN]: result('unknown') }, {}, [ANN, BOB]));
  expect(commit({ ...resent, state: 'canceled' }, [report('delivered')])).toMatchObject({
    statuses: ['delivered', 'canceled'],
    lastEvent: 'delivered',
  });
});

test('a report keeps no words and suppresses nobody once its recipient is erased', () => {
  const erased = stored('sent', { 'erased1@erased.invalid': result('sent') });
  const end = commit(erased, [report('bounced', { source: 'mail', suppresses: true })]);
  expect(end).toMatchObject({ statuses: ['bounced'], suppressed: [] });
  expect(JSON.stringify(end.email)).not.toContain('It was');
});
