import { once } from 'node:events';
import { createServer } from 'node:http';
import { MemoryBudget } from '#common';
import { Settings } from '#config';
import { Outbound } from '#outbound';
import { AttachmentReader } from './attachments.js';

const outbound = new Outbound(new Settings({}));
const reader = new AttachmentReader(outbound);
afterAll(() => outbound.close());

test('by default, a URL on this machine is refused and never fetched', async () => {
  const serve = jest.fn((_, response) => response.end('private'));
  const server = createServer(serve).listen(0, '127.0.0.1');
  await once(server, 'listening');
  try {
    const path = `http://127.0.0.1:${(server.address() as any).port}/file`;
    await expect(reader.read([{ path }], () => new MemoryBudget().open())).rejects.toMatchObject({
      code: 'invalid_attachment',
      message: expect.stringMatching(/^attachments\[0\]\.path .*ALLOW_PRIVATE_URLS/),
    });
    expect(serve).not.toHaveBeenCalled();
  } finally {
    server.close();
  }
});
