import { readSchedule } from './schedule.js';

const saturday = new Date('2027-01-02T07:00:00Z');

test.each([
  ['2027-01-05T11:52:01.858Z', '2027-01-05T11:52:01.858Z'],
  ['2027-01-05T11:52:01.858123+00:00', '2027-01-05T11:52:01.858Z'],
  ['2027-01-05T10:00:00+05:30', '2027-01-05T04:30:00Z'],
  ['2027-01-05 10:00:00-05', '2027-01-05T15:00:00Z'],
  ['2027-01-05T10:00', '2027-01-05T10:00:00Z'],
  ['2027-01-05', '2027-01-05T00:00:00Z'],
  ['in 1 hour', '2027-01-02T08:00:00Z'],
  [' In 30 days ', '2027-02-01T07:00:00Z'],
  ['tomorrow at 9am', '2027-01-03T09:00:00Z'],
  ['Friday at 3pm ET', '2027-01-08T20:00:00Z'],
  ['on Friday at 3pm', '2027-01-08T15:00:00Z'],
  ['6am', '2027-01-03T06:00:00Z'],
])('%s is %s', (text, time) => {
  expect(readSchedule('scheduled_at', text, saturday)).toEqual(new Date(time));
});

test.each([
  ['2027-01-02T01:00:00Z', 'tomorrow at 9am ET', '2027-01-02T14:00:00Z'],
  ['2027-01-02T01:00:00Z', 'today at 9pm ET', '2027-01-02T02:00:00Z'],
  ['2027-01-02T01:00:00Z', '9pm PST', '2027-01-02T05:00:00Z'],
  ['2027-01-02T01:00:00Z', 'Friday at 11pm ET', '2027-01-02T04:00:00Z'],
  ['2027-01-02T22:00:00Z', 'tomorrow at 9am JST', '2027-01-04T00:00:00Z'],
  ['2027-03-13T20:00:00Z', 'tomorrow at 9am ET', '2027-03-14T13:00:00Z'],
])('at %s, %s goes by the day in that zone', (now, text, time) => {
  expect(readSchedule('scheduled_at', text, new Date(now))).toEqual(new Date(time));
});

test.each([
  ['soon', 'ISO 8601'],
  ['', 'ISO 8601'],
  ['2027-01-32T10:00:00Z', 'ISO 8601'],
  ['2026-02-30T10:00:00Z', 'ISO 8601'],
  ['tomorrow 9am Europe/Paris', 'ISO 8601'],
  ['monday to friday', 'ISO 8601'],
  ['in 99999999999999 years', 'ISO 8601'],
  ['01/02/2027', 'day first or month first'],
  ['in 31 days', 'within 30 days'],
  ['1 hour ago', 'in the past'],
  ['2026-01-05T10:00:00Z', 'in the past'],
])('%j is refused', (text, reason) => {
  expect(() => readSchedule('scheduled_at', text, saturday)).toThrow(reason);
});
