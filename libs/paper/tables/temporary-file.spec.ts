import { TemporaryFile } from './temporary-file.js';

jest.mock('#platform/logging', () => ({ log: { error: jest.fn() } }));

const files: TemporaryFile[] = [];
afterEach(() => Promise.all(files.splice(0).map((file) => file.close())));

/** A real file, whose writes go to `write` and not to the disk. */
async function fileOf(owner: string, write = async () => undefined) {
  const file = new TemporaryFile(owner);
  files.push(file);
  jest.spyOn(await file.handle(), 'appendFile').mockImplementation(write);
  return file;
}

test('a full disk is a 503 that says so', async () => {
  const file = await fileOf('a', () =>
    Promise.reject(Object.assign(new Error(), { code: 'ENOSPC' })),
  );
  await expect(file.append(Buffer.from('Name'))).rejects.toMatchObject({
    status: 503,
    message: expect.stringContaining('temporary folder is full'),
  });
});

test("one account's uploads take 400 MB at most, until one of them ends", async () => {
  const large = Buffer.allocUnsafe(100 * 2 ** 20);
  for (let count = 0; count < 4; count++) await (await fileOf('a')).append(large);
  const more = Buffer.from('Name');
  await expect((await fileOf('a')).append(more)).rejects.toMatchObject({ status: 429 });
  await expect((await fileOf('b')).append(large)).resolves.toBeUndefined();
  await files[0].close();
  await expect((await fileOf('a')).append(more)).resolves.toBeUndefined();
});

test('an upload that said its size is never refused partway, and gives back what it did not use', async () => {
  const [first, second] = [await fileOf('a'), await fileOf('a')];
  first.expect(300 * 2 ** 20);
  expect(() => second.expect(101 * 2 ** 20)).toThrow('over the limit');
  await second.append(Buffer.allocUnsafe(100 * 2 ** 20));
  await expect(first.append(Buffer.allocUnsafe(200 * 2 ** 20))).resolves.toBeUndefined();
  first.expect(first.bytes);
  expect(() => second.expect(200 * 2 ** 20)).not.toThrow();
});
