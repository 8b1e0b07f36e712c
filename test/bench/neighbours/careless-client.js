// A process of its own, so that its large bodies do not delay the clock that times the other account.
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../../support/client.js';
import { CARELESS_WORK } from './careless-work.js';

const [title, url, apiKey] = process.argv.slice(2);
process.on('disconnect', () => process.exit());

const step = await CARELESS_WORK[title](new Client(() => url, apiKey), url);
process.send('started');
const report = (request) =>
  request.then(
    ({ status }) => process.send(String(status)),
    () => process.send('no answer'),
  );
for (;;) await Promise.all([sleep(1000), ...step().map(report)]);
