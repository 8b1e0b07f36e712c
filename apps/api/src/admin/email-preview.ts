import { Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { Injectable } from '@nestjs/common';
import { EmailAttachments, findBodies } from '#email/messages';
import { contentTypeOf, cutAtReferences, shownFilesFor } from '#email/mime';
import { mapInTurns, runInTurn } from '#platform/concurrency';
import { Database } from '#platform/database';
import { notFound } from '#platform/errors';
import { KB } from '#platform/units';

const LANE = 'console';
const START = '<!doctype html><base target="_blank">';
const PIECE_LENGTH = 64 * KB;
const MAX_INLINED_BYTES = 16 * 1024 * 1024;
// What a content security policy does not stop: <link rel=preconnect>, here or in a nested frame.
const REACHES_OUT = /<(?:link|i?frame)(?=[\s/>])/gi;

const FIXED_WIDTH = /(?<![\w-])(?:min-)?width ?[:=] ?["']?[3-9]\d\d(?![\d%])/i;

/** Whether something in it is 300 to 999 px wide, as in most designed email, and so cannot reflow. */
export const hasFixedWidth = (html: string) => FIXED_WIDTH.test(html);

/**
 * A browser tells every image but SVG by its bytes. So the type that the sender wrote is never passed
 * on: it need not be right, and it cannot make a page of the file.
 */
const imageTypeOf = ({ name, type }: { name: string; type: string }) =>
  /^image\/svg/i.test(/^image\//i.test(type) ? type : contentTypeOf(name))
    ? 'image/svg+xml'
    : 'image/png';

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
  async page(emailId: string): Promise<{ content: Readable; bytes: number }> {
    const { html } = await findBodies(this.db, emailId);
    if (!html) throw notFound('HTML');
    const images = await this.imagesIn(emailId, html);
    const pieces: Buffer[] = [Buffer.from(START)];
    // One image may be used any number of times.
    let room = 2 * MAX_INLINED_BYTES;
    const cuts = cutAtReferences(html, images, (image) =>
      (room -= image.bytes) >= 0 ? image : undefined,
    );
    for (let cut; !(cut = await runInTurn(LANE, () => cuts.next())).done;) {
      const { value } = cut;
      if (typeof value === 'string')
        pieces.push(...(await mapInTurns(LANE, piecesOf(value), disarmed)));
      else if (value) pieces.push(...value.url);
    }
    return {
      content: Readable.from(inTurns(pieces), { objectMode: false }),
      bytes: bytesIn(pieces),
    };
  }

  /** Each with its data URL in pieces, which all its uses share. */
  private async imagesIn(emailId: string, html: string) {
    const images: { contentId: string; url: Buffer[]; bytes: number }[] = [];
    if (!/cid:/i.test(html)) return images;
    let room = MAX_INLINED_BYTES;
    for (const file of await shownFilesFor(LANE, html, await this.files(emailId))) {
      if (!file.contentId || (room -= file.size) < 0) continue;
      const url = [Buffer.from(`data:${imageTypeOf(file)};base64,`)];
      const encoder = new StringDecoder('base64');
      for await (const slice of file.read()) url.push(Buffer.from(encoder.write(slice), 'latin1'));
      url.push(Buffer.from(encoder.end()));
      images.push({ contentId: file.contentId, url, bytes: bytesIn(url) });
    }
    return images;
  }
}

const bytesIn = (pieces: Buffer[]) => pieces.reduce((sum, { length }) => sum + length, 0);

const disarmed = (html: string) => Buffer.from(html.replace(REACHES_OUT, '<meta'));

/** It cuts only before a `<`, so never within a tag's name or a character. */
function* piecesOf(html: string) {
  for (let at = 0; at < html.length;) {
    const next = html.indexOf('<', at + PIECE_LENGTH);
    yield html.slice(at, (at = next < 0 ? html.length : next));
  }
}

/** A client that reads fast never makes the stream wait. */
async function* inTurns(pieces: Buffer[]) {
  for (const piece of pieces) yield await runInTurn(LANE, () => piece);
}
