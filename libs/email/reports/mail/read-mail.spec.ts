import fc from 'fast-check';
import iconv from 'iconv-lite';
import { isStorableText } from '#platform/validation';
import { READ_MAIL_BYTES, readMail } from './read-mail.js';

const SIGNED = 'b-0123@bounces.example.test';
const DAEMON = 'From: Mail Delivery System <MAILER-DAEMON@mx.example.test>';
const DATE = 'Date: Tue, 5 Jan 2027 10:00:00 +0000';
const ORIGINAL = `Received: from app by relay.example.test
Message-ID: <first@example.test>
From: Shop <shop@example.test>
To: ann@example.test
Subject: Your order

Hello`;
/** An email whose own words would read as a dead mailbox. */
const MISLEADING = `${ORIGINAL}
ann@example.test
550 5.1.1 User unknown

Final-Recipient: rfc822; ann@example.test
Action: failed
Status: 5.1.1`;

const read = (message: string | Buffer) =>
  readMail(
    Buffer.from(typeof message === 'string' ? message.replaceAll('\n', '\r\n') : message),
    SIGNED,
  );
const told = async (message: string | Buffer) =>
  (await read(message)).map(({ kind, bounce, recipients }) =>
    [kind, bounce?.subType, ...recipients].filter(Boolean).join(' '),
  );

const plain = (text: string, headers = `${DAEMON}\nSubject: Notice`) => `${headers}\n\n${text}\n`;
const multipart = (parts: string[][], headers = DAEMON) =>
  `${headers}\n${DATE}\nContent-Type: multipart/report; boundary=b\n\n` +
  parts.map(([type, text]) => `--b\nContent-Type: ${type}\n\n${text}\n`).join('') +
  '--b--\n';
const dsn = (fields: string, notice = 'This is the mail system.') =>
  multipart([
    ['text/plain', notice],
    ['message/delivery-status', `Reporting-MTA: dns; mx\n\n${fields}`],
    ['message/rfc822', MISLEADING],
  ]);
const block = (name: string, action: string, status: string, said?: string) =>
  `Final-Recipient: rfc822; ${name}@example.test\nAction: ${action}\nStatus: ${status}\n` +
  (said ? `Diagnostic-Code: smtp; ${said}\n` : '');

describe('a delivery status notification', () => {
  const dead = dsn(block('Ann', 'failed', '5.1.1', '550 5.1.1 Nobody\n    here'));

  it('gives a whole report', async () => {
    expect(await read(dead)).toEqual([
      {
        source: 'mail',
        references: { signedAddress: SIGNED },
        recipients: ['ann@example.test'],
        kind: 'bounced',
        isMailboxDead: true,
        bounce: { type: 'Permanent', subType: 'NoEmail' },
        diagnostic: '550 5.1.1 Nobody here',
      },
    ]);
  });

  it.each(['\n', ''])('keeps recipients apart, with %j between their blocks', async (gap) => {
    const blocks = [
      block('a', 'failed', '5.1.1'),
      `Original-Recipient: rfc822; b@example.test\n${block('forwarded', 'failed', '5.2.2')}`,
      block('c', 'Delayed', '4.1.1', '450 4.1.1 User unknown'),
      block('d', 'delivered', '2.0.0'),
      block('e', 'relayed', '2.0.0'),
      block('f', 'failed', '4.1.1', '450 4.1.1 User unknown'),
    ];
    expect(await told(dsn(blocks.join(gap)))).toEqual([
      'bounced NoEmail a@example.test',
      'bounced MailboxFull b@example.test',
      'delayed c@example.test',
      'delivered d@example.test',
      'relayed e@example.test',
      'bounced General f@example.test',
    ]);
  });

  it.each([
    ['a reply that names another cause', '5.1.1', '550 5.7.1 Your IP is listed', '', 'General'],
    [
      'a status that Sendmail guessed',
      '5.1.1',
      '550 No',
      '<<< 550 No\n550 5.1.1 User unknown',
      'General',
    ],
    [
      'a refusal of MAIL',
      '5.0.0',
      '550 User unknown',
      '550 User unknown (in reply to MAIL FROM command)',
      'General',
    ],
    [
      'a filter after DATA',
      '5.0.0',
      '550 User unknown',
      '550 User unknown (in reply to end of DATA command)',
      'General',
    ],
    ['our own address', '5.1.1', `550 5.1.1 <${SIGNED}> does not exist`, '', 'General'],
    ['a mailbox called by its name', '5.0.0', '550 User "Ann" not found', '', 'NoEmail'],
    [
      'a mailbox called by its address',
      '5.0.0',
      '550 <ann@example.test>... unknown',
      '',
      'NoEmail',
    ],
    ['a thing that is not the mailbox', '5.0.0', '550 User key not found', '', 'General'],
    ['a reply in a language with no wordings', '5.1.1', '550 Hakuna mtumiaji', '', 'NoEmail'],
    ['a cause that is only in the notice', '5.0.0', undefined, '550 No such user', 'NoEmail'],
  ])('weighs %s', async (_, status, said, notice, subType) => {
    const message = dsn(block('ann', 'failed', status, said), `<ann@example.test>:\n${notice}`);
    expect(await told(message)).toEqual([`bounced ${subType} ann@example.test`]);
  });

  it.each(['rené', String.raw`ren\x{E9}`])('reads the international address %s', async (name) => {
    const fields = Buffer.from(block(name, 'failed', '5.1.1').replace('rfc822', 'utf-8'));
    const type = 'message/global-delivery-status\nContent-Transfer-Encoding: base64';
    expect(await told(multipart([[type, fields.toString('base64')]]))).toEqual([
      'bounced NoEmail rené@example.test',
    ]);
  });

  it.each([
    ['a wrong boundary', dead.replace('boundary=b', 'boundary=other')],
    ['no Content-Type', dead.replace(/Content-Type: multipart.*\n/, '')],
    ['no last boundary', dead.replace('--b--\n', '')],
    ['its fields as plain text', dead.replace('message/delivery-status', 'text/plain')],
    ['bare line feeds, from a pipe', Buffer.from(`From MAILER-DAEMON Tue Jan  5\n${dead}`)],
    ['bare carriage returns', Buffer.from(dead.replaceAll('\n', '\r'))],
    ['a thousand parts after it', dead.replace('--b--', '--b\n\nmore\n'.repeat(1000))],
    ['a huge email in it', dead.replace('Hello', 'x\n'.repeat(READ_MAIL_BYTES))],
  ])('is read with %s', async (_, message) => {
    expect(await told(message)).toEqual(['bounced NoEmail ann@example.test']);
  });
});

describe('a report inside another message', () => {
  const enclosing = (note: string) =>
    `${DAEMON}\nContent-Type: multipart/mixed; boundary=outer\n\n--outer\n\n${note}\n` +
    `--outer\nContent-Type: message/rfc822\n\n${dsn(block('ann', 'failed', '5.1.1'))}--outer--\n`;

  it('is read if a scanner has wrapped it', async () => {
    expect(await told(enclosing('No virus found.'))).toEqual(['bounced NoEmail ann@example.test']);
  });

  it('is not read if it is the email that bounced', async () => {
    expect(await told(enclosing('bob@example.test: 552 Over quota'))).toEqual([
      'bounced MailboxFull bob@example.test',
    ]);
  });
});

describe('a complaint', () => {
  it.each([
    ['abuse', 'complained'],
    ['opt-out', 'complained'],
    ['not-spam', 'relayed'],
    ['auth-failure', 'relayed'],
  ])('of type %s is %s', async (type, kind) => {
    const fields = `Feedback-Type: ${type}\nOriginal-Rcpt-To: <ann@example.test>`;
    const parts = [
      ['message/feedback-report', fields],
      ['message/rfc822', MISLEADING],
    ];
    expect(await told(multipart(parts, 'From: loop@isp.test'))).toEqual([
      `${kind} ann@example.test`,
    ]);
  });

  it('is known by its subject, unless that is only the subject of the email', async () => {
    const enclosing = (original: string) =>
      told(multipart([['message/rfc822', original]], 'From: a@isp.test\nSubject: Abuse report'));
    expect(await enclosing(ORIGINAL)).toEqual(['complained']);
    expect(await enclosing(ORIGINAL.replace('Your order', 'Abuse report'))).toEqual([]);
  });
});

describe('a notice in free text', () => {
  it('gives each recipient their own cause', async () => {
    const text = `Your message could not be delivered. Ask <help@example.test> about our spam policy.

  ann@example.test
    host mx.example.test said: 550 No such user
  bob@example.test
    host mx.example.test said: 552 Over quota
<cy@example.test>:
Sorry, no mailbox here by that name. (#5.1.1)

--- Below this line is a copy of the message.
${MISLEADING}`;
    expect(await told(plain(text))).toEqual([
      'bounced NoEmail ann@example.test',
      'bounced MailboxFull bob@example.test',
      'bounced NoEmail cy@example.test',
    ]);
  });

  it('blames nobody who is only in its summary of the email', async () => {
    const text = `Your message\n  From: shop@example.test\n  To: bob@example.test\n  Subject: Spam
did not reach the following recipients:\n\nann@example.test\n  The recipient name is not recognized`;
    expect(await told(plain(text))).toEqual(['bounced NoEmail ann@example.test']);
  });

  it("keeps a reply whole when it wraps at the sender's address", async () => {
    const text = `Delivery failed.\n<ann@example.test>: host said: 550 5.1.1
    <shop@example.test>: Sender address rejected\n\n${ORIGINAL}`;
    expect(await told(plain(text))).toEqual(['bounced General ann@example.test']);
  });

  it('takes its cause from a reply that stands above the address', async () => {
    const text = 'Not delivered:\n550 User unknown\n\nann@example.test\nSender-MTA: relay';
    expect(await told(plain(text))).toEqual(['bounced NoEmail ann@example.test']);
  });

  it.each([
    ['ann@example.test: no such user', 'bounced NoEmail'],
    ['ann@example.test: four hours in the queue', 'delayed'],
  ])('reads a warning that says "%s" as %s', async (text, outcome) => {
    expect(await told(plain(text, `${DAEMON}\nSubject: Warning`))).toEqual([
      `${outcome} ann@example.test`,
    ]);
  });

  it('needs no known words from a daemon, but does from a postmaster', async () => {
    const text = 'ann@example.test: ujumbe wako haukufika.';
    expect(await told(plain(text))).toEqual(['bounced Undetermined ann@example.test']);
    expect(await told(plain(text, 'From: postmaster@daemon.test'))).toEqual([]);
  });

  it.each([
    ['was automatically rejected:\nQuota exceeded', 'bounced MailboxFull ann@example.test'],
    ['was read.', 'relayed mailer-daemon@mx.example.test'],
  ])('reads a disposition notice that says it %j', async (text, outcome) => {
    const message = multipart([
      ['text/plain', `Your message to <ann@example.test> ${text}`],
      ['message/disposition-notification', 'Final-Recipient: rfc822; ann@example.test'],
    ]).replace('boundary=', 'report-type=disposition-notification; boundary=');
    expect(await told(message)).toEqual([outcome]);
  });

  const FAILURE = 'Your message could not be delivered to\nann@example.test\n';
  it.each([
    ['its headers', plain(FAILURE + MISLEADING)],
    ['a heading', plain(`${FAILURE}----- Original message -----\nUser unknown`)],
    ['a German heading', plain(`${FAILURE}Ursprüngliche Nachricht:\nUser unknown`)],
    ['quotation marks', plain(`${FAILURE}> 550 5.1.1 User unknown`)],
    ['its subject', plain(`${FAILURE}The subject of the message is: 550 User unknown`)],
    [
      'the subject of the notice',
      plain(FAILURE, `${DAEMON}\nSubject: Undeliverable: User unknown`),
    ],
    [
      'a part of its own',
      multipart([
        ['text/plain', FAILURE],
        ['message/rfc822', MISLEADING],
      ]),
    ],
    [
      'a second text',
      multipart([
        ['text/plain', FAILURE],
        ['text/plain', '550 User unknown'],
      ]),
    ],
  ])('takes no cause from the email that it returns, known by %s', async (_, message) => {
    expect(await told(message)).toEqual(['bounced Undetermined ann@example.test']);
  });

  it.each([
    ['koi8-r', 'Письмо не доставлено.\nann@example.test\nПользователь не найден'],
    ['windows-1252', 'Message non remis.\nann@example.test\nLa boîte n’existe pas'],
    ['shift_jis', '配信できませんでした。\nann@example.test\nユーザーが存在しません'],
    ['gb2312', '无法投递\nann@example.test\n收件人不存在'],
    ['unicode-1-1-utf-7', 'Unzustellbar\nann@example.test\nEmpfänger unbekannt'],
  ])('is read in %s', async (charset, text) => {
    const headers = `${DAEMON}\nContent-Type: text/plain; charset=${charset}\nContent-Transfer-Encoding: base64`;
    const message = plain(iconv.encode(text, charset).toString('base64'), headers);
    expect(await told(message)).toEqual(['bounced NoEmail ann@example.test']);
  });

  it.each([
    ['text/plain; charset=ISO-2022-JP', `${FAILURE}\x1b$B08@hITL@\x1b(B`],
    ['text/plain; charset=x-unheard-of', `${FAILURE}User unknown`],
    ['text/html', '<p>Delivery has failed</p><p>ann@example.test</p><b>User</b> unknown'],
  ])('is read as %s', async (type, text) => {
    const message = plain(text, `${DAEMON}\nContent-Type: ${type}`);
    expect(await told(message)).toEqual(['bounced NoEmail ann@example.test']);
  });

  it.each([
    ['It could not be delivered yet, and will be retried.\n450 User unknown', 'delayed'],
    ['Die Zustellung verzögert sich.', 'delayed'],
    ['It was delayed for five days. I have given up.', 'bounced Undetermined'],
    ['Your message was successfully delivered.', 'relayed'],
    ['Ujumbe wako haukufika.', 'bounced Undetermined'],
  ])('reads "%s" as %s', async (text, outcome) => {
    expect(await told(plain(`ann@example.test\n${text}\n\n${ORIGINAL}`))).toEqual([
      `${outcome} ann@example.test`,
    ]);
  });
});

describe('other mail', () => {
  it.each([
    'Subject: Automatic reply: Delivery failed',
    'Subject: =?utf-8?Q?R=C3=A9ponse_automatique?=',
    'Subject: Hello\nAuto-Submitted: auto-replied',
    'Subject: Undeliverable\nX-Autoreply: yes',
    'Subject: Re: Undeliverable',
  ])('shows only that the email was relayed, with %j', async (headers) => {
    const text = `Mail cannot be delivered to me: 550 5.1.1 User unknown\n\n${block('ann', 'failed', '5.1.1')}`;
    expect(await told(plain(text, `From: Ann <ann@example.test>\n${headers}`))).toEqual([
      'relayed ann@example.test',
    ]);
  });

  it('is a reply if it comes from the recipient, and a bounce if a gateway sends the same', async () => {
    const text = `ann@example.test cannot be delivered to: the mailbox no longer exists.\n\n${ORIGINAL}`;
    expect(await told(plain(text, 'From: ann@example.test'))).toEqual(['relayed ann@example.test']);
    expect(await told(plain(text, 'From: no-reply@example.test'))).toEqual([
      'bounced NoEmail ann@example.test',
    ]);
  });

  it.each([
    '',
    plain('Your parcel could not be delivered.', 'From: a@example.test\nSubject: Hello'),
    plain(
      'Thank you for writing. If mail bounced with 550 User unknown, retype it.',
      'From: postmaster@example.test',
    ),
  ])('holds no report: %j', async (message) => expect(await told(message)).toEqual([]));

  it('gives only what can be stored, however it is damaged', async () => {
    const whole = Buffer.from(dsn(block('ann', 'failed', '5.1.1', '550 Nobody')));
    const damage = fc.tuple(fc.nat(whole.length), fc.nat(40), fc.uint8Array({ maxLength: 8 }));
    const check = async ([at, lost, added]) => {
      const reports = await read(
        Buffer.concat([whole.subarray(0, at), added, whole.subarray(at + lost)]),
      );
      for (const { diagnostic, recipients, references } of reports)
        expect(isStorableText([diagnostic, recipients, Object.values(references)].join())).toBe(
          true,
        );
    };
    await fc.assert(fc.asyncProperty(damage, check), { seed: 1, numRuns: 100 });
  });
});
