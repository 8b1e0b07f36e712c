import { withCrlf } from '#email/mime';

// Laravel sends a calendar as text, and every other file as base64. A calendar's first line has a
// colon, which base64 never has. No other text is taken, as much of it is also valid base64.
const CALENDAR = /^(?:\s|\\[nrt]|\\ufeff)*BEGIN:VCALENDAR/i;

/** Takes the start of a string, parsed or as JSON writes it. */
export const isCalendar = (start: string) => CALENDAR.test(start);

/** RFC 5545 wants CRLF, and nothing before the first line. */
export const calendarBytes = (text: string) => Buffer.from(withCrlf(text.trimStart()));
