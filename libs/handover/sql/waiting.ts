// A queued row is one of three kinds, each with a partial index whose condition is repeated here word
// for word. Rows for later are kept apart so that looking for work never has to walk past them.

/** A row whose lease has run out this many times in a row may be what kills its workers. */
export const SUSPECT_AT_LAPSES = 2;

/** It was already due when it was last written. */
export const READY = `state = 'queued' AND due_at <= updated_at AND lapses < ${SUSPECT_AT_LAPSES}`;

/** It was not yet due when it was last written. `readyDue` writes it again when its time comes. */
export const LATER = `state = 'queued' AND due_at > updated_at`;

export const SUSPECT = `state = 'queued' AND due_at <= updated_at AND lapses >= ${SUSPECT_AT_LAPSES}`;

/** What the index of `LATER` rows is ordered by. */
export const secondOf = (time: string) => `date_trunc('second', ${time} AT TIME ZONE 'UTC')`;
