import { Injectable } from '@nestjs/common';
import { EmailAttachments, findHtml } from '#email/messages';
import { replaceReferences } from '#email/mime';
import { Database } from '#platform/database';
import { notFound } from '#platform/errors';

const MAX_INLINED_BYTES = 16 * 1024 * 1024;
// What a content security policy does not stop: <link rel=preconnect>, here or in a nested frame.
const REACHES_OUT = /<(?:link|i?frame)(?=[\s/>])/gi;

/** An email's content as a mail program would show it, whether it came as JSON or over SMTP. */
@Injectable()
export class EmailPreview {
  constructor(
    private readonly db: Database,
    private readonly attachments: EmailAttachments,
  ) {}

  files(emailId: string) {
    return this.attachments.all(emailId);
  }

  /** A page for a sandboxed frame: it carries its inline images, and its links open a new tab. */
  async page(emailId: string): Promise<string> {
    const stored = await findHtml(this.db, emailId);
    if (!stored) throw notFound('HTML');
    const html = await this.withImages(emailId, stored.replace(REACHES_OUT, '<meta'));
    return `<!doctype html><base target="_blank">${html}`;
  }

  private async withImages(emailId: string, html: string): Promise<string> {
    if (!/cid:/i.test(html)) return html;
    let room = MAX_INLINED_BYTES;
    const images: { contentId: string; url: string }[] = [];
    for (const file of await this.files(emailId)) {
      const isImage = /^image\/[\w.+-]+$/.test(file.type);
      if (!file.contentId || !isImage || (room -= file.size) < 0) continue;
      const url = `data:${file.type};base64,${(await file.read()).toString('base64')}`;
      images.push({ contentId: file.contentId, url });
    }
    // One image may be used any number of times.
    room = 2 * MAX_INLINED_BYTES;
    return replaceReferences(html, images, ({ url }) =>
      (room -= url.length) >= 0 ? url : undefined,
    );
  }
}
