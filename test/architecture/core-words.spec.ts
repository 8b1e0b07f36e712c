import { sourcesIn } from './sources.js';

const CORE = ['libs/idempotency', 'libs/handover'];
const WING_WORD =
  /^(e?mail(box)?|smtp|relay|dkim|mime|paper|letter|print|printer|postal|campaign|carrier|recipient|batch)(e?s|ed|ing)?$/;

/** Splits names as well as prose, so `emailId` and `email_id` both give `email`. */
const wingWordsIn = (text: string) =>
  (text.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).filter((word) =>
    WING_WORD.test(word.toLowerCase()),
  );

test("a wing's words are found in names, SQL and comments, but not inside other words", () => {
  const code = 'fingerprint(toSMTPRelay, `SELECT email_id`); // Prints letters';
  expect(wingWordsIn(code)).toEqual(['SMTP', 'Relay', 'email', 'Prints', 'letters']);
});

test('idempotency and handover use no word of either wing', () => {
  const found = CORE.flatMap(sourcesIn).flatMap(({ path, text }) =>
    wingWordsIn(`${path} ${text}`).map((word) => `${path}: ${word}`),
  );
  expect(found).toEqual([]);
});
