import { startDelayingProxy } from '../harness/delay.js';
import { deliveryRate } from '../harness/email.js';
import { show } from '../harness/figures.js';
import { postEmails } from '../harness/load.js';

const ROUND_TRIP_MS = 30;
/** With pipelining, an email needs one for its envelope and one for its body. */
const ROUND_TRIPS = 2;

/** Backlogs to a relay that is far away, against what its `rate` and the round trips allow. */
export async function distant(rig, { seconds }) {
  console.log(`\nA relay ${ROUND_TRIP_MS} ms away`);
  const proxy = await startDelayingProxy(rig.sink.url, ROUND_TRIP_MS);
  rig.stack.defer(proxy.close);
  const api = await rig.sendonce('api');

  for (const options of [
    { connections: 20 },
    { connections: 20, rate: 14 },
    { connections: 20, rate: 150 },
    { connections: 100 },
    { connections: 100, rate: 1000 },
  ]) {
    const { connections, rate: limit = Infinity } = options;
    const allowed = Math.min(limit, (connections * 1000) / (ROUND_TRIPS * ROUND_TRIP_MS));
    const count = Math.round(allowed * seconds);
    const query = String(new URLSearchParams(options));
    await rig.clear();
    await postEmails(api.url, rig.account.apiKey, { connections: 64, count });
    const worker = await rig.sendonce('worker', { SMTP_URL: `${proxy.url}?${query}` });
    const { rate } = await deliveryRate(rig, count);
    await worker.stop();
    const share = Math.round((100 * rate) / allowed);
    console.log(`  ${query.padEnd(30)} ${show(rate).padStart(6)}/s, ${share}% of ${show(allowed)}`);
  }
}
