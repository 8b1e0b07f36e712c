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
