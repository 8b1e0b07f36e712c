import { setTimeout as sleep } from 'node:timers/promises';
import { dsn, postEvents, postMail, sendgridEvent } from '../support/feedback.js';

const TICK_MS = 50;
const EVENTS_PER_POST = 500;
const TIMEOUT_MS = 10_000;
/** Longer than a lease, so that some reports find their email unknown, and others come before that. */
const MAX_DELAY_MS = 6000;

/**
 * Reports on every message that a relay takes, as a provider's webhook or by mail. Reports come at once
 * or late, some of them twice, and with delay notices on either side of the delivery.
 */
export class Reporter {
  reports = 0;
  /** Answers that a relay should never get. */
  surprises = [];
  #waiting = [];
  #posts = new Set();
  #timer = setInterval(() => this.#postDue(), TICK_MS).unref();

  constructor(stack, dice, signal) {
    Object.assign(this, { stack, dice, signal });
    for (const { sink } of stack.relays) sink.onTaken = (message) => this.#plan(message);
  }

  /** Waits until every report has been answered. */
  async finish() {
    while (this.#waiting.length + this.#posts.size > 0 && !this.signal.aborted)
      await sleep(TICK_MS);
    clearInterval(this.#timer);
  }

  #plan(message) {
    const sometimes = (share, ...what) => (this.dice.fraction() < share ? what : []);
    const isByMail = this.dice.fraction() < 0.02;
    for (const kind of [
      'delivered',
      ...sometimes(0.2, 'delivered'),
      ...sometimes(0.2, 'delayed'),
    ]) {
      const [delay = 0] = sometimes(0.5, this.dice.between(0, MAX_DELAY_MS));
      const status = kind === 'delivered' ? ['2.0.0'] : ['4.4.1', '451 4.4.1 Try later'];
      const report = isByMail
        ? { to: message.from, mail: dsn(message.to[0], kind, ...status) }
        : { event: sendgridEvent(message, kind === 'delayed' ? 'deferred' : kind) };
      this.#waiting.push({ ...report, dueAt: Date.now() + delay });
      this.reports++;
    }
  }

  #postDue() {
    const now = Date.now();
    const due = this.#waiting.filter(({ dueAt }) => dueAt <= now);
    this.#waiting = this.#waiting.filter(({ dueAt }) => dueAt > now);
    for (const { to, mail } of due.filter(({ mail }) => mail))
      this.#start((options) => postMail(this.stack, to, mail, options));
    const events = due.flatMap(({ event }) => event ?? []);
    while (events.length > 0) {
      const some = events.splice(0, EVENTS_PER_POST);
      this.#start((options) => postEvents(this.stack, some, options));
    }
  }

  #start(post) {
    const posted = this.#insist(post).finally(() => this.#posts.delete(posted));
    this.#posts.add(posted);
  }

  async #insist(post) {
    for (let attempt = 0, side = this.dice.between(0, 1); !this.signal.aborted; attempt++) {
      const api = this.stack.apis[(side + attempt) % 2];
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      const answer = await post({ api, signal }).catch(() => undefined);
      if (answer?.status < 300) return;
      if (answer && answer.status !== 503) this.surprises.push(`a report was given ${answer.text}`);
      if (answer?.status < 500) return;
      await sleep(Math.min(50 * 2 ** attempt, 1000));
    }
  }
}
