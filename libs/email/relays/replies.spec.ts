import { blameOf, relayMessageIdIn, wordingOf } from './replies.js';

const ANN = 'ann@example.test';

test.each([
  ['data', '554 Message rejected: Sending paused for this account', 'relay'],
  ['data', '454 Throttling failure: Daily message quota exceeded', 'relay'],
  ['data', '554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException', 'relay'],
  ['mail', '554 Access denied: User is not authorized to perform ses:SendRawEmail', 'relay'],
  ['mail', '530 5.7.0 Must issue a STARTTLS command first', 'relay'],
  ['rcpt', `554 5.7.1 <${ANN}>: Relay access denied`, 'relay'],
  ['data', '554 5.7.1 Your account has been suspended for sending spam', 'relay'],
  ['data', '454 Throttling failure: Maximum sending rate exceeded', 'rate'],
  ['data', '432 4.3.2 Concurrent connections limit exceeded', 'rate'],
  ['mail', '450 4.7.1 Error: too much mail from 127.0.0.1', 'rate'],
  ['rcpt', '450 4.7.1 Error: too many recipients from 127.0.0.1', 'rate'],
  ['data', '554 Message rejected: Email address is not verified', 'sender'],
  ['rcpt', '550 5.1.0 <us@example.test>: Sender address rejected: User unknown', 'sender'],
  [
    'rcpt',
    `550 5.1.1 <${ANN}>: us@example.test has sent to too many recipients this hour`,
    'sender',
  ],
  ['mail', '550 5.1.1 User unknown', 'sender'],
  ['rcpt', '552 5.5.3 Too many recipients', 'recipient_count'],
  ['rcpt', '452 4.5.3 Zu viele', 'recipient_count'],
  ['rcpt', '550 No such user here', 'recipient'],
  ['rcpt', `550 5.1.1 <${ANN}>: ei ole`, 'unclear'],
  [
    'rcpt',
    `550 5.1.1 <${ANN}>: You have exceeded the number of messages allowed per hour`,
    'relay',
  ],
  ['rcpt', '550 5.2.1 Daily sending quota exceeded for your account', 'relay'],
  ['data', '550 Domain example.test has exceeded the max emails per hour (100/100)', 'relay'],
  ['data', '554 5.7.1 This account has been sending malware', 'unclear'],
  ['data', '554 5.2.2 Mailbox full', 'unclear'],
  ['data', '451 Virus scanner unavailable', 'unclear'],
  ['mail', '550 5.1.0 Spam detected', 'unclear'],
  ['rcpt', '552 5.2.2 Mailbox full', 'recipient'],
  ['rcpt', '450 4.2.1 The user is receiving mail too fast', 'recipient'],
  ['data', '552 5.3.4 Error: message file too big', 'message'],
  ['data', '554 5.7.1 Virus found', 'message'],
  ['data', '554 5.7.1 Looks like spam', 'content'],
  ['rcpt', '550 5.1.1 Liikaa viestejä', 'unclear'],
  [
    'rcpt',
    '550 <throttling-spam-virus@example.test> no, see https://example.test/rate-limit',
    'unclear',
  ],
] as const)('at %s, "%s" is about: %s', (step, reply, blame) => {
  expect(blameOf(reply, step)).toBe(blame);
});

test('a wording is the same whomever and whatever it names', () => {
  const wordings = [
    '554 5.7.1 <a@one.test>: Zugriff über mx.one.test verweigert (id 4F2a91, 10:01)',
    '554-5.7.1 <b@two.test>: Zugriff über mx.two.test\n554 5.7.1 verweigert (id 77c0De, 10:02)',
  ].map(wordingOf);
  expect(wordings).toEqual(['554 5.7.1 zugriff über verweigert id', wordings[0]]);
  expect(wordingOf('550 停止中(17)')).toBe(wordingOf('550 停止中(18)'));
  expect(wordingOf('550 Gesperrt')).not.toBe(wordingOf('550 Unbekannt'));
});

test.each([
  ['250 2.0.0 Ok: queued as 4Xy7Zq1', '4Xy7Zq1'],
  ['250 Ok 0100018b5c3c0a4f-1a2b-000000', '0100018b5c3c0a4f-1a2b-000000'],
  ['250 OK id=1rAbCd-0004Xy-2Z', '1rAbCd-0004Xy-2Z'],
  ['250 2.0.0 OK <AB12@example.test> [Hostname=AB12.example.test]', 'AB12@example.test'],
  [
    '250 2.0.0 OK  1798761600 d9443c01a7336-22ac7b8b4f1sm12.7 - gsmtp',
    'd9443c01a7336-22ac7b8b4f1sm12.7',
  ],
  ['250 OK: message queued', undefined],
])('the id in "%s"', (reply, id) => expect(relayMessageIdIn(reply)).toBe(id));
