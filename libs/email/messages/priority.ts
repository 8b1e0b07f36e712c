export const PRIORITIES = ['high', 'normal', 'bulk'] as const;

export type Priority = (typeof PRIORITIES)[number];

// No real UUID has either as its version digit, so these lanes never equal an account's id.
const VERSION_DIGITS = { high: 'a', bulk: 'b' };

/** Each of an account's priorities has its own lane, so urgent mail never queues behind the rest. */
export const laneOf = (accountId: string, priority: Priority): string =>
  priority === 'normal'
    ? accountId
    : accountId.slice(0, 14) + VERSION_DIGITS[priority] + accountId.slice(15);
