import { Resend } from 'resend';

/** A new account, with the official SDK pointed at the stack as `resend`. */
export async function sdkAccount(stack) {
  const account = await stack.account();
  return Object.assign(account, { resend: new Resend(account.apiKey, { baseUrl: stack.url }) });
}

/** The data of an SDK call that must succeed. */
export async function dataOf(call) {
  const { data, error } = await call;
  if (error) throw new Error(`The SDK call failed: ${JSON.stringify(error)}`);
  return data;
}

export const errorOf = async (call) => (await call).error;
