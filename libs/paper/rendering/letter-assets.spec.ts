import { LetterAssets, MAX_ASSET_BYTES } from './letter-assets.js';

test('ten letters that load the same ten images at once read each once, though not all fit the cache', async () => {
  const bytes = Buffer.allocUnsafe(MAX_ASSET_BYTES);
  const findOne = jest.fn(async ({ where: { id } }) => ({ id, bytes }));
  const assets = new LetterAssets({ repository: () => ({ findOne }) } as any);
  const ids = Array.from({ length: 100 }, (_, index) => String(index % 10));
  const loaded = await Promise.all(ids.map((id) => assets.load('account', id)));
  expect(loaded.map(({ id }) => id)).toEqual(ids);
  expect(findOne).toHaveBeenCalledTimes(10);
});

test("an account reads one image at a time, and another's does not wait for it", async () => {
  const findOne = jest.fn(async ({ where: { id } }) =>
    id === 'own' ? { id, bytes: Buffer.from('A') } : new Promise(() => undefined),
  );
  const assets = new LetterAssets({ repository: () => ({ findOne }) } as any);
  for (const id of ['first', 'second']) void assets.load('busy', id);
  await assets.load('other', 'own');
  expect(findOne.mock.calls.map(([{ where }]) => where.id)).toEqual(['first', 'own']);
});
