import { createHash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import type { MultipartFile, MultipartValue } from '@fastify/multipart';
import type { FastifyRequest } from 'fastify';
import { parse } from 'secure-json-parse';
import { chunksOf, NoRoom, TemporaryFile } from '#paper/tables';
import { runInTurn } from '#platform/concurrency';
import { invalid, messageOf, Refusal } from '#platform/errors';
import { liveAccountOf } from '#platform/ids';
import { MB, sumOf } from '#platform/units';
import { assertStorable } from '#platform/validation';
import { makeRoomFor } from './json-pieces.js';
import { pacedOf } from './paced-request.js';

const MAX_FIELDS = 64;
const MAX_FIELD_BYTES = MB;

interface FileLimits {
  maxBytes: number;
  maxCount?: number;
}

export interface UploadRules {
  /** The part that may be a file. */
  fileField: string;
  maxBytes: number;
  /** Further parts that may be files, by name. One with a `maxCount` may be given that often. */
  otherFiles?: Record<string, FileLimits>;
  /** Fields whose text is JSON: objects, booleans and numbers. */
  json?: readonly string[];
}

export interface UploadedFile {
  content: FileHandle;
  filename: string;
  bytes: number;
  sha256: string;
}

export interface Upload {
  /** Not yet checked. If the form could not be read, this is the refusal, which `validated` throws. */
  fields: unknown;
  /** The file of `fileField`. */
  file?: UploadedFile;
  /** Every file, by its part's name, in the order given. */
  files?: Partial<Record<string, UploadedFile[]>>;
}

export const bytesOf = ({ content }: UploadedFile) => buffer(chunksOf(content));

/**
 * Reads a multipart request, with its parts in any order, and keeps its files on disk until `work`
 * ends. Any other request passes through, with its body as the fields.
 */
export async function withUpload<T>(
  request: FastifyRequest,
  rules: UploadRules,
  work: (upload: Upload) => Promise<T>,
): Promise<T> {
  if (!request.isMultipart()) return work({ fields: request.body });

  const temporary = new TemporaryFiles(
    request.caller ? liveAccountOf(request.caller.account.id) : 'console',
  );
  try {
    const upload = await whileCounted(request, temporary, () =>
      readForm(request, rules, temporary),
    ).catch((error: unknown) => {
      pacedOf(request).discardBody();
      return { fields: asRefusal(error) };
    });
    return await work(upload);
  } finally {
    await temporary.close();
  }
}

class TemporaryFiles {
  private readonly files: TemporaryFile[] = [];
  private isClosed = false;

  constructor(private readonly owner: string) {}

  get bytes(): number {
    return sumOf(this.files, ({ bytes }) => bytes);
  }

  add(): TemporaryFile {
    // The reader of a form that was refused may still reach another part.
    if (this.isClosed) throw new Error('The temporary files are closed');
    const file = new TemporaryFile(this.owner);
    this.files.push(file);
    return file;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all(this.files.map((file) => file.close()));
  }
}

/**
 * Counts as memory whatever has come and is not on disk. The form's parser gathers text fields without
 * waiting for its reader, so they cannot be counted as it hands them over.
 */
async function whileCounted<T>(
  { raw, admission }: FastifyRequest,
  temporary: TemporaryFiles,
  read: () => Promise<T>,
): Promise<T> {
  let received = 0;
  let counted = 0;
  let refuse: (error: unknown) => void;
  const refused = new Promise<never>((_, reject) => (refuse = reject));
  const count = (chunk: Buffer) => {
    const more = (received += chunk.length) - temporary.bytes - counted;
    if (more <= 0) return;
    counted += more;
    const room = admission.hold.grow(more);
    if (!room) return;
    raw.pause();
    room.then(() => raw.resume(), refuse);
  };
  // Paused, or listening would start the flow before the parser is there to take it.
  raw.pause().on('data', count);
  try {
    return await Promise.race([read(), refused]);
  } finally {
    raw.off('data', count);
  }
}

const fileLimitsOf = ({ fileField, maxBytes, otherFiles = {} }: UploadRules) =>
  new Map<string, FileLimits>([[fileField, { maxBytes }], ...Object.entries(otherFiles)]);

async function readForm(
  request: FastifyRequest,
  rules: UploadRules,
  temporary: TemporaryFiles,
): Promise<Upload> {
  const allowed = fileLimitsOf(rules);
  const maxBytes = sumOf([...allowed.values()], (each) => each.maxBytes * (each.maxCount ?? 1));
  if (Number(request.headers['content-length']) > maxBytes + 2 * MAX_FIELD_BYTES) {
    throw tooLarge(allowed.size > 1 ? 'form' : rules.fileField, maxBytes);
  }

  const limits = { parts: MAX_FIELDS, fieldSize: MAX_FIELD_BYTES, fileSize: Infinity };
  const counts = new Map<string, number>();
  const fields = new Map<string, unknown>();
  const files: NonNullable<Upload['files']> = {};
  for await (const part of request.parts({ limits })) {
    const name = part.fieldname;
    const [count, fileLimits] = [(counts.get(name) ?? 0) + 1, allowed.get(name)];
    const maxCount = fileLimits?.maxCount;
    if (count > (maxCount ?? 1)) {
      const fault = maxCount ? `has more than ${maxCount} files` : 'is given twice';
      throw invalid(name, `${name} ${fault}`);
    }
    counts.set(name, count);
    if (part.type === 'file') {
      const names = [...allowed.keys()].join(' or ');
      if (!fileLimits) throw invalid(name, `${name} cannot be a file: send the file as ${names}`);
      const file = await save(part, fileLimits, temporary.add(), request);
      if (file) (files[name] ??= []).push(file);
      continue;
    }
    // A browser sends every input of a form, filled in or not.
    if (part.value === '') continue;
    if (fileLimits)
      throw invalid(name, `${name} must be a file; with curl, write -F ${name}=@path`);
    fields.set(name, await valueOf(part, rules, request));
  }
  const body = Object.fromEntries(fields);
  assertStorable(body);
  return { fields: body, file: files[rules.fileField]?.[0], files };
}

async function valueOf(
  { fieldname: name, value, valueTruncated }: MultipartValue,
  rules: UploadRules,
  { admission }: FastifyRequest,
) {
  if (valueTruncated) throw tooLarge(name, MAX_FIELD_BYTES);
  if (typeof value !== 'string' || !rules.json?.includes(name)) return value;
  await makeRoomFor(Buffer.from(value), admission);
  try {
    return parse(value) as unknown;
  } catch {
    throw invalid(name, `${name} must be valid JSON`);
  }
}

async function save(
  part: MultipartFile,
  { maxBytes }: FileLimits,
  temporary: TemporaryFile,
  { headers, admission }: FastifyRequest,
) {
  temporary.expect(Math.min(Number(headers['content-length'] ?? 0), maxBytes));
  const hash = createHash('sha256');
  let bytes = 0;
  for await (const chunk of part.file as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > maxBytes) throw tooLarge(part.fieldname, maxBytes);
    await runInTurn(admission.lane, () => hash.update(chunk));
    await temporary.append(chunk);
  }
  temporary.expect(bytes);
  if (!part.filename && bytes === 0) return undefined;
  const filename = part.filename ? part.filename.toWellFormed().replace(/\p{Cc}/gu, '') : '';
  return {
    content: await temporary.handle(),
    filename: filename.slice(0, 255).toWellFormed(),
    bytes,
    sha256: hash.digest('hex'),
  };
}

const tooLarge = (field: string, maxBytes: number) =>
  new Refusal(413, 'payload_too_large', `${field} is over the limit of ${maxBytes / MB} MB`, {
    field,
  });

function asRefusal(error: unknown): Refusal {
  // It is no fault of the form, so it must not be taken for the body that goes with a key.
  if (error instanceof NoRoom || (error instanceof Refusal && error.status === 503)) throw error;
  if (error instanceof Refusal) return error;
  return new Refusal(400, 'validation_error', `The form cannot be read: ${messageOf(error)}`);
}
