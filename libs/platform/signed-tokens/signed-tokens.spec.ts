import fc from 'fast-check';
import { expiringToken, idIn, idToken, isIdToken, isUnexpiredToken } from './signed-tokens.js';

// These tokens were issued by release 0.1.0.
const QR_LINK = {
  secret: 'a QR secret',
  id: '01b8dac5-b400-7000-8000-0123456789ab',
  token: 'AbjaxbQAcACAAAEjRWeJq-PGs9V4bjXA',
};
const DOWNLOAD_LINK = {
  secret: '5f0c1f0e-6d0b-4c57-9a53-0d3f6f1b7c11',
  expiresAt: 1798765200000,
  token: '1798765200000.TSGJDaAYcl6q8czUMcDDWgGL4gT8W9SBfC2EkfQKpk4',
};

const setTime = (ms: number) => jest.spyOn(Date, 'now').mockReturnValue(ms);
beforeEach(() => setTime(DOWNLOAD_LINK.expiresAt - 1));
afterEach(() => jest.restoreAllMocks());

it('reads and writes a QR link as 0.1.0 did', () => {
  const { secret, id, token } = QR_LINK;
  expect(idToken(secret, id)).toBe(token);
  expect(idIn(token)).toBe(id.replaceAll('-', ''));
  expect(isIdToken(secret, token)).toBe(true);
});

it('reads and writes a download link as 0.1.0 did, until it expires', () => {
  const { secret, expiresAt, token } = DOWNLOAD_LINK;
  expect(expiringToken(secret, expiresAt)).toBe(token);
  expect(isUnexpiredToken(secret, token)).toBe(true);
  setTime(expiresAt);
  expect(isUnexpiredToken(secret, token)).toBe(false);
});

describe.each([
  ['an id token', isIdToken, QR_LINK],
  ['an expiring token', isUnexpiredToken, DOWNLOAD_LINK],
])('%s', (_, isValid, { secret, token }) => {
  it('is refused under another secret', () => expect(isValid(`${secret}x`, token)).toBe(false));

  it('is refused after any edit', () => {
    const text = fc.oneof(fc.string({ maxLength: 2 }), fc.string({ unit: 'binary', maxLength: 2 }));
    const edits = fc
      .tuple(fc.nat(token.length), fc.nat(2), text)
      .map(([at, removed, added]) => token.slice(0, at) + added + token.slice(at + removed))
      .filter((edited) => edited !== token);
    fc.assert(
      fc.property(edits, (edited) => !isValid(secret, edited)),
      { seed: 1, numRuns: 1000, examples: [[''], [`0${token}`], [`${token}=`]] },
    );
  });
});
