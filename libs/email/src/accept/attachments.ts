import { unescape } from 'node:querystring';
import { Injectable } from '@nestjs/common';
import { invalid, isRecord, Refusal, Turns, validated } from '#common';
import { contentTypeOf, isFileType } from '#mime';
import type { Attachment } from '#mime';
import { Outbound, OutboundError } from '#outbound';
import { MAX_EMAIL_BYTES } from './draft.js';
import { AttachmentDto } from './send-email.dto.js';

const DOWNLOAD_MS = 30_000;
const EMAILS_DOWNLOADING = 8;

const refusal = (field: string, fault: string) =>
  invalid(field, `${field} ${fault}`, 'invalid_attachment');
const tooLarge = () => refusal('attachments', 'must not be larger than 40 MB in all');

/** Turns a request's attachments into bytes. URLs are read now, so every attempt sends the same. */
@Injectable()
export class AttachmentReader {
  // A small request can ask for 40 MB, so the number at once is what bounds memory.
  private readonly turns = new Turns(EMAILS_DOWNLOADING);

  constructor(private readonly outbound: Outbound) {}

  async read(accountId: string, inputs: unknown[]): Promise<Attachment[]> {
    let room = MAX_EMAIL_BYTES;
    const wanted = inputs.map((input, index) => {
      const field = `attachments[${index}]`;
      const dto = this.check(field, input);
      const content = dto.path ? Buffer.alloc(0) : decode(`${field}.content`, dto.content, room);
      room -= content.length;
      return { field, url: dto.path, attachment: describe(dto, content) };
    });

    if (wanted.some(({ url }) => url)) {
      await this.turns.take(accountId, async () => {
        const deadline = Date.now() + DOWNLOAD_MS;
        for (const { field, url, attachment } of wanted) {
          if (!url) continue;
          await this.download(`${field}.path`, url, attachment, room, deadline);
          room -= attachment.content.length;
        }
      });
    }
    return wanted.map(({ attachment }) => attachment);
  }

  private check(field: string, input: unknown): AttachmentDto {
    let dto;
    try {
      dto = validated(AttachmentDto, input, field);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      throw new Refusal(error.status, 'invalid_attachment', error.message, error.extras);
    }
    if (Boolean(dto.path) === (dto.content !== undefined && dto.content !== null)) {
      throw refusal(field, 'must have either a `content` or a `path`');
    }
    const fault = dto.path && this.outbound.faultOf(dto.path);
    if (fault) throw refusal(`${field}.path`, fault);
    if (dto.content_type && !isFileType(dto.content_type)) {
      throw refusal(`${field}.content_type`, 'must be the media type of a file, as `image/png`');
    }
    return dto;
  }

  private async download(field: string, url: string, into: Attachment, room: number, by: number) {
    const limits = { maxBytes: room, timeoutMs: Math.max(by - Date.now(), 1) };
    try {
      const { content, contentType } = await this.outbound.download(url, limits);
      into.content = content;
      // Object stores often label every file as bytes, and then its name says more.
      if (!contentType?.includes('octet-stream')) {
        into.contentType ??= contentTypeOf(into.filename, contentType);
      }
    } catch (error) {
      if (!(error instanceof OutboundError)) throw error;
      throw error.reason === 'too_large' ? tooLarge() : refusal(field, error.message);
    }
  }
}

function describe(dto: AttachmentDto, content: Buffer): Attachment {
  const name = dto.filename ?? (dto.path && nameIn(dto.path));
  return {
    filename: name || null,
    contentType: dto.content_type || null,
    contentId: dto.content_id?.replace(/^<|>$/g, '') || null,
    content,
  };
}

function nameIn(url: string): string {
  const last = new URL(url).pathname.split('/').at(-1) ?? '';
  return unescape(last)
    .replace(/\p{Cc}/gu, '')
    .slice(-255)
    .toWellFormed();
}

/** Base64, an array of bytes, or what JSON makes of a Node.js Buffer. */
function decode(field: string, content: unknown, room: number): Buffer {
  if (typeof content === 'string') {
    const base64 = content.includes('\n') ? content.replace(/\r?\n/g, '') : content;
    if (Buffer.byteLength(base64, 'base64') > room) throw tooLarge();
    // Node.js skips what is not base64, and would attach the rest as if nothing were wrong.
    if (!isBase64(base64)) throw refusal(field, 'is not base64');
    return Buffer.from(base64, 'base64');
  }
  const bytes = isRecord(content) && content.type === 'Buffer' ? content.data : content;
  if (Array.isArray(bytes) && bytes.length > room) throw tooLarge();
  if (!Array.isArray(bytes) || !bytes.every(isByte)) {
    throw refusal(field, 'must be base64, or an array of whole numbers from 0 to 255');
  }
  return Buffer.from(bytes);
}

const isByte = (value: unknown): value is number =>
  typeof value === 'number' && (value & 255) === value;

function isBase64(text: string): boolean {
  const stray = text.search(/[^\w+/-]/);
  if (stray < 0) return text.length % 4 !== 1;
  return text.length % 4 === 0 && ['=', '=='].includes(text.slice(stray));
}
