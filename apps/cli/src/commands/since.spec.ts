import { readSince } from './since.js';

const now = new Date('2027-01-02T07:00:00Z');

test.each([
  ['2027-01-01', '2027-01-01T00:00:00Z'],
  ['2027-01-01T10:00', '2027-01-01T10:00:00Z'],
  ['2027-01-01 10:00:05', '2027-01-01T10:00:05Z'],
  ['2027-01-02T10:00:00+05:30', '2027-01-02T04:30:00Z'],
  ['2027-01-02T06:59:59.5Z', '2027-01-02T06:59:59.500Z'],
  ['2h', '2027-01-02T05:00:00Z'],
  [' 2 hours ago ', '2027-01-02T05:00:00Z'],
  ['an hour ago', '2027-01-02T06:00:00Z'],
  ['90m', '2027-01-02T05:30:00Z'],
  ['1h30m', '2027-01-02T05:30:00Z'],
  ['1.5h', '2027-01-02T05:30:00Z'],
  ['45s', '2027-01-02T06:59:15Z'],
  ['3d', '2026-12-30T07:00:00Z'],
  ['1 week', '2026-12-26T07:00:00Z'],
])('%j is %s', (text, time) => {
  expect(readSince(text, now)).toEqual(new Date(time));
});

test.each([
  ...['', '2', '2026', '01/02/2026', 'yesterday', '9am', '06:00', 'in 2 hours', '2 horus', '-2h'],
  ...['2026-02-30', '2027-01-01 10:00 Paris', 'not 2h', '1,5h', '99999999999999 years'],
])('%j is not a clear time', (text) => {
  expect(() => readSince(text, now)).toThrow('is not a clear time');
});

test.each([
  ['2M', 'minutes or months'],
  ['2027-01-02T08:00', 'in the future'],
])('%j is refused with its reason', (text, reason) => {
  expect(() => readSince(text, now)).toThrow(reason);
});
