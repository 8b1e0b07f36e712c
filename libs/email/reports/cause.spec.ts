import { bounceOf, causeIn, saysNoSuchMailbox } from './cause.js';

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

it.each([
  '550 5.2.1 <ann@example.test>... User Unknown',
  '553 5.3.0 No such user here',
  '550 Invalid recipient',
  '550 We have no user called ann',
  'User Ann Lee (ann@example.test) not listed in Domino Directory',
  '550 That is not a registered user',
  'This address is no longer in use, so the mail is returned to the sender',
  "554 This user doesn't have a example.test account",
  "5.1.0 - Unknown address error 550-'5.1.1 Gone'",
  '550 5.1.351 Remote server returned unknown recipient or mailbox unavailable -> 550 No such user',
  '550 5.1.1 [192.0.2.5] mx.spamfilter.example.test has nobody of that name',
  '550 Das Postfach ann@example.test existiert nicht',
  '550 Boite aux lettres inexistante',
  '550 El usuario no existe',
  '550 Destinatário não encontrado',
  '550 Nie ma takiego użytkownika',
  '550 Пользователь не найден',
  '550 宛先ann@example.testは存在しません',
  '550 收件人不存在',
  '550 수신자가 존재하지 않습니다',
])('finds no mailbox in "%s"', (text) => expect(causeIn(text)).toBe('NoEmail'));

it.each([
  ['550 5.1.1 192.0.2.5 has sent to too many recipients this hour', 'General'],
  ['550 5.1.1 User unknown or account disabled', 'General'],
  ['550 Recipient address rejected: Domain not found', 'General'],
  ['550 The address may not exist', 'General'],
  ['550 Callout failed: no such user', 'General'],
  ['550 Your email address does not exist', 'General'],
  ['550 Invalid mailbox in Reply-To', 'General'],
  ['535 Login failed: unknown user', 'General'],
  ['550 Address not found in the subscriber list', 'General'],
  ['550 5.1.1 User lookup failed', 'General'],
  ['550 5.1.1 Mailbox is being migrated', 'General'],
  ['550 Mailbox lock not found', undefined],
  ['503 No recipients found', undefined],
  ['550 5.1.1 Absenderadresse existiert nicht', 'General'],
  ["550 Adresse de l'expéditeur inconnue", 'General'],
  ['550 Адрес отправителя не существует', 'General'],
  ['550 发件人地址不存在', 'General'],
  ['550 5.1.1 Mailbox is full', 'MailboxFull'],
  ['550 Postfach voll', 'MailboxFull'],
  ['452 4.2.2', 'MailboxFull'],
  ['552 5.3.4 No', 'MessageTooLarge'],
  ['554 Virus found', 'AttachmentRejected'],
  ['554 5.7.1 This looks like spam', 'ContentRejected'],
  ["5.1.0 - Unknown address error 550-'No'", undefined],
  [
    '550 5.1.351 Remote server returned unknown recipient or mailbox unavailable -> 550 No',
    undefined,
  ],
  ['550 The recipient server certificate was not found', undefined],
  ['550 <user-unknown@example.test> refused by 10.5.1.1', undefined],
])('reads "%s" as %s', (text, cause) => expect(causeIn(text)).toBe(cause));

it.each([
  ['550 5.1.1 User unknown', 'Permanent', 'NoEmail'],
  ['552 5.2.2 Full', 'Transient', 'MailboxFull'],
  ['550 5.7.1 Blocked', 'Permanent', 'General'],
  ['421 Busy', 'Transient', 'General'],
  ['It went wrong', 'Undetermined', 'Undetermined'],
])('calls "%s" a %s bounce, %s', (text, type, subType) =>
  expect(bounceOf(causeIn(text), text)).toEqual({ type, subType }),
);
