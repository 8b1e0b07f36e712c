import { setTimeout as sleep } from 'node:timers/promises';
import { startStack } from '../support/index.js';
import { addressOf, Clients, nameOf } from './clients.js';
import { diceFor } from './dice.js';
import { LEASE_SECONDS, scheduleOf, SMTP_CONNECTIONS } from './faults.js';
import { judge, misreported, unknownsAllowedBy } from './judge.js';
import { PrintHouse } from './print-house.js';

const ACCOUNTS = 3;
/** How many shares of mail may be outstanding, so that the schedule never runs ahead of the work. */
const SHARES_AHEAD = 4;
const MAX_WAIT_FOR_FLOW_MS = 20_000;

const range = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** One run: each fault gets an equal share of the mail, and strikes while that share is going out. */
export class Ordeal {
  /** The faults that have happened. A cut counts only once it has met its statement. */
  faults = [];
  #troubles = [];
  #healing = new Map();

  constructor(options, signal) {
    Object.assign(this, { options, signal });
  }

  get arrived() {
    return { emails: this.stack?.smtp.messages.length ?? 0, letters: this.house?.announced ?? 0 };
  }

  async run() {
    this.stack = await startStack({
      apis: 0,
      workers: 0,
      ownPostgres: true,
      proxy: ['postgres', 'smtp'],
      env: { LEASE_SECONDS, SMTP_CONNECTIONS, LOG_LEVEL: 'warn' },
    });
    try {
      await this.#setUp();
      await this.#harm();
      await this.#settle();
      return await this.#findings();
    } finally {
      this.house?.close();
      await Promise.all(this.#healing.values());
      await this.stack.stop();
    }
  }

  async #setUp() {
    const { stack, options, signal } = this;
    stack.relayLinks = await Promise.all(range(2, () => stack.proxy(stack.env.SMTP_URL)));
    await Promise.all([
      ...range(2, () => stack.addApi()),
      ...stack.relayLinks.map(({ url }) => stack.addWorker({ SMTP_URL: url })),
    ]);
    const accounts = await Promise.all(range(ACCOUNTS, () => stack.account()));
    this.clients = new Clients(stack, accounts, diceFor(options.seed, 'clients'), signal);
    await this.clients.prepare();
    this.house = new PrintHouse(stack);
  }

  async #harm() {
    const { options, stack } = this;
    const schedule = scheduleOf(options, diceFor(options.seed, 'faults'));
    // The last share follows the last fault, to show that everything has healed.
    const shares = schedule.length + 1;
    const lead = options.emails > 0 ? 'emails' : 'letters';
    const upTo = (kind, share) => Math.ceil((options[kind] * share) / shares);
    const hasCaughtUp = (share) =>
      this.arrived.letters >= upTo('letters', share) &&
      this.arrived.emails + unknownsAllowedBy(this.faults) >= upTo('emails', share);

    for (const [index, fault] of schedule.entries()) {
      if (this.signal.aborted) return;
      const target = fault.target(stack, fault.side);
      await this.#healing.get(target);
      await this.#waitFor(() => hasCaughtUp(index - SHARES_AHEAD));

      if (fault.cutAfter) target.cutAfter(fault.cutAfter).then(() => this.faults.push(fault));
      const moment = this.arrived[lead] + (fault.after * options[lead]) / shares;
      this.clients.askUpTo({
        emails: upTo('emails', index + 1),
        letters: upTo('letters', index + 1),
      });
      await this.#waitFor(() => this.arrived[lead] >= moment);
      if (fault.strike) this.#healing.set(target, this.#strike(fault, target));
    }
    this.clients.askUpTo(options);
  }

  async #strike(fault, target) {
    this.#noteIfDead(target);
    try {
      this.faults.push(fault);
      await fault.strike(target, fault);
    } catch (error) {
      this.#troubles.push(`${fault.name}, and it did not heal: ${error.cause ?? error}`);
    }
  }

  /** The tables say only when to stop waiting. They have no part in the verdict. */
  async #settle() {
    const { stack } = this;
    await Promise.all([...this.#healing.values(), this.clients.finished()]);
    const live = `SELECT 1 FROM handovers WHERE state = 'queued' OR lease_until IS NOT NULL LIMIT 1`;
    while (!this.signal.aborted && (await stack.sql(live)).length > 0) await sleep(200);
    if (this.signal.aborted) this.#troubles.push(`the run was cut short: ${this.signal.reason}`);

    for (const proxy of Object.values(stack.proxies)) proxy.restore();
    for (const app of [...stack.apis, ...stack.workers]) this.#noteIfDead(app);
    await Promise.all(stack.workers.map((worker) => worker.stop()));
  }

  async #findings() {
    const { options, clients, faults } = this;
    const { printed, strayPdfs } = this.house.close();
    const received = this.stack.smtp.messages.flatMap(({ to }) => to);
    const troubles = [...this.#troubles, ...clients.surprises.slice(0, 10)];
    if (strayPdfs > 0) troubles.push(`${strayPdfs} PDFs match no manifest`);
    if (faults.length < options.faults) troubles.push(`only ${faults.length} faults happened`);
    const asked = range(clients.asked.emails, addressOf);
    const shown = await clients.shown();
    const unknown = shown.filter(([, event]) => event === 'unknown').map(([address]) => address);
    troubles.push(...misreported(asked, shown).slice(0, 5));
    return {
      emails: judge(asked, received, unknown),
      letters: judge(range(clients.asked.letters, nameOf), printed),
      retries: clients.retries,
      faults,
      troubles,
    };
  }

  #noteIfDead({ running, role = 'server', child }) {
    if (running === false) this.#troubles.push(`a ${role} died by itself: ${child.stderr ?? ''}`);
  }

  async #waitFor(condition) {
    const deadline = Date.now() + MAX_WAIT_FOR_FLOW_MS;
    while (!condition() && Date.now() < deadline && !this.signal.aborted) await sleep(5);
  }
}
