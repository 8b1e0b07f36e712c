import { once } from 'node:events';
import { createServer } from 'node:http';
import fc from 'fast-check';
import { Settings } from '#config';
import { Outbound } from '#outbound';
import { AttachmentReader } from './attachments.js';

const outbound = new Outbound(new Settings({}));
const reader = new AttachmentReader(outbound);
afterAll(() => outbound.close());

test('any bytes are the same in every encoding', () =>
  fc.assert(
    fc.asyncProperty(fc.uint8Array(), async (array) => {
      const bytes = Buffer.from(array);
      const forms = [
        bytes.toString('base64'),
        bytes.toString('base64url'),
        [...bytes],
        bytes.toJSON(),
      ];
      const read = await reader.read(
        'account',
        forms.map((content) => ({ content })),
      );
      expect(read.map(({ content }) => content)).toEqual(forms.map(() => bytes));
    }),
    { seed: 5 },
  ));

test('by default, a URL on this machine is refused and never fetched', async () => {
  const serve = jest.fn((_, response) => response.end('private'));
  const server = createServer(serve).listen(0, '127.0.0.1');
  await once(server, 'listening');
  try {
    const path = `http://127.0.0.1:${(server.address() as any).port}/file`;
    await expect(reader.read('account', [{ path }])).rejects.toMatchObject({
      code: 'invalid_attachment',
      message: expect.stringMatching(/^attachments\[0\]\.path .*ALLOW_PRIVATE_URLS/),
    });
    expect(serve).not.toHaveBeenCalled();
  } finally {
    server.close();
  }
});
