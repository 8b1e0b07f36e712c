// Fragments for the statements that follow and count the scans of a QR code.

/** The campaign and the recipient of each letter, for a join. */
export const LETTER_ORIGINS = '(SELECT id, campaign_id, recipient_id FROM letters)';

/** `source` selects a letter's id and its count of new scans. */
export const addLetterScansFrom = (source: string) => `
  UPDATE letters SET scans = scans + count, last_scanned_at = now()
  FROM (${source}) scanned WHERE letters.id = scanned.id`;
