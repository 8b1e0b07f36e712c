import {
  contentTypeOf,
  isTextType,
  redactMessageFor,
  redactTextFor,
  withoutMentionsFor,
} from '#email/mime';
import type { Sql } from '#platform/database';
import { findBodies } from '../bodies.js';
import type { Email } from '../email.entity.js';
import { readWhole } from '../sql/read-slices.js';
import type { AddressMatcher } from './address-matcher.js';

type Owned = Pick<Email, 'id' | 'accountId'>;
type Content = Pick<Email, 'subject' | 'headers' | 'tags'> & { rawSize: number };

/** Takes the address out of emails that keep their content, because they went to other people too. */
export async function redactContent(sql: Sql, ids: string[], address: AddressMatcher) {
  const likely = await sql.query<Owned>(
    `SELECT id, account_id AS "accountId" FROM emails
     WHERE id = ANY ($1) AND (raw IS NOT NULL OR attachment_count > 0 OR EXISTS (
       SELECT FROM unnest($2::text[]) AS part
       WHERE strpos(lower(concat_ws(' ', subject, html, text, headers, tags)), part) > 0))`,
    [ids, address.searchTexts],
  );
  // One at a time, as each can be tens of megabytes.
  for (const email of likely) {
    await redactEmail(sql, email, address);
    await redactFiles(sql, email, address);
  }
}

async function redactEmail(
  sql: Sql,
  { id, accountId }: Owned,
  address: AddressMatcher,
): Promise<void> {
  const [{ rawSize, subject, headers, tags }] = (await sql.query<Content>(
    `SELECT subject, headers, tags, coalesce(octet_length(raw), 0) AS "rawSize"
     FROM emails WHERE id = $1 FOR NO KEY UPDATE`,
    [id],
  )) as [Content];
  // Those of a whole message are stored from now on: redacting its bytes can miss a rare character set, such as UTF-7.
  const { html, text } = await findBodies(sql, id);
  const redacted = (words: string | null) => words && address.eraseFrom(words);
  const redactedBody = (body: string | null) =>
    body && withoutMentionsFor(accountId, body, address);
  const customHeaders = Object.entries(headers ?? {}).map(([name, value]) => [
    name,
    redacted(value),
  ]);
  const raw =
    rawSize > 0
      ? await redactMessageFor(
          accountId,
          await readWhole(sql, 'message', { id, size: rawSize }),
          address,
        )
      : null;
  await sql.query(
    `UPDATE emails SET subject = $2, html = $3, text = $4, headers = $5, tags = $6, raw = coalesce($7, raw)
     WHERE id = $1`,
    [
      id,
      redacted(subject),
      await redactedBody(html),
      await redactedBody(text),
      headers && JSON.stringify(Object.fromEntries(customHeaders)),
      tags && JSON.stringify(tags.map(({ name, value }) => ({ name, value: redacted(value) }))),
      raw,
    ],
  );
}

async function redactFiles(
  sql: Sql,
  { id: emailId, accountId }: Owned,
  address: AddressMatcher,
): Promise<void> {
  const files = await sql.query<{ id: string; name: string | null; type: string; size: number }>(
    `SELECT id, filename AS name, content_type AS type, octet_length(content) AS size
     FROM email_attachments WHERE email_id = $1`,
    [emailId],
  );
  for (const file of files) {
    const content = isTextType(contentTypeOf(file.name, file.type))
      ? await redactTextFor(accountId, await readWhole(sql, 'attachment', file), address)
      : undefined;
    const name = file.name && address.eraseFrom(file.name);
    if (!content && name === file.name) continue;
    await sql.query(
      'UPDATE email_attachments SET filename = $2, content = coalesce($3, content) WHERE id = $1',
      [file.id, name, content],
    );
  }
}
