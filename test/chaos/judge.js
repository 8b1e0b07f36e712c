/**
 * Compares what was asked for with what arrived. Only a visible `unknown` excuses an absence. Every
 * address is good, so one that shows as failed or bounced is lost, even if it arrived.
 */
export function judge(asked, received, shownUnknown = [], shownFailed = []) {
  const copies = new Map(asked.map((name) => [name, 0]));
  const unasked = received.filter((name) => !copies.has(name));
  for (const name of received) if (copies.has(name)) copies.set(name, copies.get(name) + 1);
  const unknown = new Set(shownUnknown);
  const absent = asked.filter((name) => copies.get(name) === 0);
  return {
    asked: asked.length,
    arrived: asked.length - absent.length,
    twice: [...asked.filter((name) => copies.get(name) > 1), ...unasked],
    lost: [...new Set([...absent.filter((name) => !unknown.has(name)), ...shownFailed])],
    unknown: unknown.size,
    unknownAndAbsent: absent.filter((name) => unknown.has(name)).length,
  };
}

/**
 * Users act on what they are told: an email that arrived and shows as failed gets sent again. The relays
 * report on all that they took, so that must show as delivered, and only the rest as unknown.
 */
export function misreported(
  asked,
  received,
  shown,
  [ifArrived, ifAbsent] = ['delivered', 'unknown'],
) {
  const arrived = new Set(received);
  const events = new Map(asked.map((name) => [name, []]));
  for (const [name, event] of shown) events.get(name)?.push(event);
  return [...events]
    .filter(([name, told]) => told.join() !== (arrived.has(name) ? ifArrived : ifAbsent))
    .map(
      ([name, told]) =>
        `${name} ${arrived.has(name) ? 'arrived' : 'did not arrive'}, and shows as [${told}]`,
    );
}

/**
 * A single letter whose cancel got a 200 must not arrive, and counts as sent twice if it does. One whose
 * cancel was refused may still be canceled, by an earlier try that had no answer, if it shows so.
 */
export function judgeSingles(asked, received, shown, cancels) {
  const statuses = new Map(shown);
  const isCanceled = (name) =>
    cancels.get(name) === 200 || (cancels.has(name) && statuses.get(name) === 'canceled');
  const wanted = asked.filter((name) => !isCanceled(name));
  return {
    ...judge(wanted, received),
    canceled: asked.length - wanted.length,
    tooLate: wanted.filter((name) => cancels.has(name)).length,
    misreported: misreported(asked, received, shown, ['sent', 'canceled']),
  };
}

// Unknowns follow faults, not volume, so their share says little when faults are denser than these.
const MAX_UNKNOWN_SHARES = [
  { emailsPerFault: 1000, share: 0.001 },
  { emailsPerFault: 500, share: 0.005 },
];

export const unknownsAllowedBy = (faults) =>
  faults.reduce((sum, { unknowns = 0 }) => sum + unknowns, 0);

/** Why the run failed: nothing, if it passed. */
export function failuresOf({ emails, letters, singles, faults, troubles, settled = 0 }) {
  const failures = [...troubles, ...singles.misreported.slice(0, 5)];
  for (const [what, { twice, lost }] of Object.entries({ emails, letters, singles })) {
    for (const [fate, names] of Object.entries({ 'sent twice': twice, lost })) {
      if (names.length > 0) failures.push(`${what} ${fate}: ${names.slice(0, 5).join(', ')}`);
    }
  }
  const explained = unknownsAllowedBy(faults);
  const unknown = emails.unknown + settled;
  if (unknown > explained) failures.push(`the faults explain only ${explained} unknowns`);
  const { share = Infinity } =
    MAX_UNKNOWN_SHARES.find(
      ({ emailsPerFault }) => emails.asked >= emailsPerFault * Math.max(1, faults.length),
    ) ?? {};
  // Not those that reports settled: they include what a frozen worker would have recorded once it thawed.
  if (emails.unknown >= share * emails.asked) {
    failures.push(`${share * 100}% or more of the emails are unknown`);
  }
  return failures;
}
