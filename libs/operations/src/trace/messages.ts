import { Injectable } from '@nestjs/common';
import PostalMime from 'postal-mime';
import { notFound } from '#common';
import { Database } from '#database';
import { contentTypeOf } from '#mime';

/** Taking a message apart holds up other requests, so a larger one is offered only whole. */
const MAX_PARSED_BYTES = 4 * 1024 * 1024;
const MAX_INLINED_BYTES = 16 * 1024 * 1024;
// What a content security policy does not stop: <link rel=preconnect>, here or in a nested frame.
const REACHES_OUT = /<(?:link|i?frame)(?=[\s/>])/gi;
const CID = /cid:([^\s"')>]+)/gi;

interface MessageFile {
  name: string;
  type: string;
  contentId?: string | null;
  size: number;
  read(): Promise<Buffer>;
}

const inMemory = (bytes: Buffer) => ({ size: bytes.length, read: () => Promise.resolve(bytes) });

/** An email's content as a mail program would show it, whether it came as JSON or over SMTP. */
@Injectable()
export class Messages {
  constructor(private readonly db: Database) {}

  async files(emailId: string): Promise<MessageFile[]> {
    const [whole] = await this.db.query<{ raw: Buffer }>(
      'SELECT raw FROM emails WHERE id = $1 AND raw IS NOT NULL',
      [emailId],
    );
    return whole ? partsOf(whole.raw) : this.attachments(emailId);
  }

  /** A page for a sandboxed frame: it carries its inline images, and its links open a new tab. */
  async page(emailId: string): Promise<string> {
    const [email] = await this.db.query<{ html: string | null }>(
      'SELECT html FROM emails WHERE id = $1',
      [emailId],
    );
    if (!email?.html) throw notFound('HTML');
    const html = await this.withImages(emailId, email.html.replace(REACHES_OUT, '<meta'));
    return `<!doctype html><base target="_blank">${html}`;
  }

  private async withImages(emailId: string, html: string): Promise<string> {
    if (html.search(CID) === -1) return html;
    let room = MAX_INLINED_BYTES;
    const urls = new Map<string, string>();
    for (const file of await this.files(emailId)) {
      const isImage = /^image\/[\w.+-]+$/.test(file.type);
      if (!file.contentId || !isImage || (room -= file.size) < 0) continue;
      const url = `data:${file.type};base64,${(await file.read()).toString('base64')}`;
      urls.set(file.contentId.replace(/^<|>$/g, ''), url);
    }
    // One image may be used any number of times.
    room = 2 * MAX_INLINED_BYTES;
    return html.replace(CID, (written, contentId: string) => {
      const url = urls.get(contentId);
      return url && (room -= url.length) >= 0 ? url : written;
    });
  }

  private async attachments(emailId: string): Promise<MessageFile[]> {
    const rows = await this.db.query<{
      id: string;
      filename: string | null;
      contentType: string | null;
      contentId: string | null;
      size: number;
    }>(
      `SELECT id, filename, content_type AS "contentType", content_id AS "contentId",
         octet_length(content) AS size
       FROM email_attachments WHERE email_id = $1 ORDER BY id`,
      [emailId],
    );
    return rows.map(({ id, filename, contentType, contentId, size }) => ({
      name: filename ?? 'attachment',
      type: contentTypeOf(filename, contentType),
      contentId,
      size,
      read: async () => {
        const text = 'SELECT content FROM email_attachments WHERE id = $1';
        const [row] = await this.db.query<{ content: Buffer }>(text, [id]);
        if (!row) throw notFound('Attachment');
        return row.content;
      },
    }));
  }
}

async function partsOf(raw: Buffer): Promise<MessageFile[]> {
  const { attachments } =
    raw.length > MAX_PARSED_BYTES ? { attachments: [] } : await PostalMime.parse(raw);
  const parts = attachments.map(({ filename, mimeType, contentId, content }) => ({
    name: filename ?? 'attachment',
    type: mimeType,
    contentId,
    ...inMemory(Buffer.from(content as ArrayBuffer)),
  }));
  return [...parts, { name: 'message.eml', type: 'message/rfc822', ...inMemory(raw) }];
}
