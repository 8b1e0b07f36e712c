import 'reflect-metadata';
import { Worker } from 'bullmq';
import { createTransport } from 'nodemailer';
import { connection, openMails, QUEUE } from './store.js';

const mails = await openMails();
const { hostname: host, port } = new URL(process.env.SMTP_URL);
const transport = createTransport({
  host,
  port,
  pool: true,
  maxConnections: 20,
  maxMessages: Infinity,
});

new Worker(
  QUEUE,
  async ({ data: { id } }) => {
    const { from, to, subject, html, text } = await mails.findOneByOrFail({ id });
    await transport.sendMail({ from, to, subject, html, text });
    await mails.update(id, { status: 'sent' });
  },
  // More jobs than connections, so that no connection idles during a read or an update.
  { connection, concurrency: 60 },
);
process.send({});
