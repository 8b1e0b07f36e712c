import { saysNoSuchMailbox } from './no-such-mailbox.js';

it.each([
  '550 5.1.1 <ann@example.test>: Recipient address rejected: User unknown in relay recipient table',
  '550-5.1.1 Nobody here by that name\n550 5.1.1 See https://example.test/policy',
  '550 5.1.1 <spam@example.test> is gone',
  '550 5.1.10 Recipient not found',
  '551 5.1.6 Moved away',
  '550 No such user here',
  '553 Mailbox does not exist',
  '550 5.0.0 User unknown',
])('suppresses after "%s"', (reply) => expect(saysNoSuchMailbox(reply)).toBe(true));

it.each([
  '550 5.7.1 Rejected by policy',
  '554 5.7.1 <ann@example.test>: Relay access denied',
  '550 5.7.1 User unknown',
  '550 5.1.1 <us@example.test>: Sender address rejected: User unknown',
  '550 5.1.0 <us@example.test>: Sender address rejected: User unknown in virtual mailbox table',
  '550 5.1.8 Bad sending domain',
  '552 5.2.2 Mailbox full',
  '550 Mailbox unavailable',
  '550 Blocked, your address is unknown to us',
  '450 4.1.1 User unknown',
  '550 5.1.11 Something else',
  '250 OK',
])('suppresses nobody after "%s"', (reply) => expect(saysNoSuchMailbox(reply)).toBe(false));
