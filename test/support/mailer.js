import { PaperClient } from './paper.js';
import { until } from './until.js';

/** A new account, with short ways to send it email and letters and to wait for them. */
export async function newMailer(stack) {
  const account = await stack.account();
  const email = async (id) => (await account.get(`/emails/${id}`)).body;
  return Object.assign(account, {
    paper: new PaperClient(account),
    email,
    async send(to, more, key) {
      const body = { from: 'shop@example.test', to, subject: 'Hi', text: 'Hello', ...more };
      const answer = await account.post('/emails', body, { key });
      if (answer.status !== 200) throw new Error(answer.text);
      return answer.body.id;
    },
    reaches: (id, event) => until(async () => (await email(id)).last_event === event),
    erase: (person) => account.post('/api/v1/erasures', person),
  });
}
