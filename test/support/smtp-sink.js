import { once } from 'node:events';
import { SMTPServer } from 'smtp-server';

/** A relay on loopback that records what it takes and misbehaves on request: see test/README.md. */
export class SmtpSink {
  messages = [];
  /** How many times each stage has been reached. */
  seen = { connect: 0, auth: 0, mail: 0, rcpt: 0, body: 0, dot: 0 };
  /** Called with each message that it keeps, just before its reply. */
  onTaken = undefined;
  #scripts = new Map();
  #sockets = new Map();

  /** `options` go to smtp-server. */
  constructor(options = {}) {
    this.options = options;
  }

  get url() {
    return `smtp://127.0.0.1:${this.port}`;
  }

  to(address) {
    return this.messages.filter((message) => message.to.includes(address));
  }

  on(stage, script) {
    if (!(stage in this.seen)) throw new Error(`There is no stage "${stage}"`);
    this.#scripts.set(stage, typeof script === 'function' ? script : () => script);
  }

  once(stage, script) {
    this.on(stage, (context) => {
      this.#scripts.delete(stage);
      return typeof script === 'function' ? script(context) : script;
    });
  }

  /** Holds every connection at `stage` until the returned function is called with an action. */
  stall(stage, onHeld) {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    this.on(stage, (context) => {
      onHeld?.(context);
      return released;
    });
    return (action) => {
      this.#scripts.delete(stage);
      release(action);
    };
  }

  /** Forgets the scripts. Messages stay. */
  reset() {
    this.#scripts.clear();
  }

  async start() {
    const step = (stage, session, context, done) =>
      this.#decide(stage, session, context).then((action) => this.#act(action, session, done));
    this.server = new SMTPServer({
      authOptional: true,
      allowInsecureAuth: true,
      disableReverseLookup: true,
      disabledCommands: ['STARTTLS'],
      closeTimeout: 1,
      socketTimeout: 15 * 60_000,
      onConnect: (session, done) => step('connect', session, {}, done),
      onAuth: ({ username, password }, session, done) =>
        step('auth', session, { username, password }, (error) => done(error, { user: username })),
      onMailFrom: ({ address }, session, done) => step('mail', session, { address }, done),
      onRcptTo: ({ address }, session, done) => step('rcpt', session, { address }, done),
      onData: (stream, session, done) => this.#receive(stream, session, done),
      ...this.options,
    });
    this.server.on('error', () => undefined);
    this.server.server.on('connection', (socket) => {
      const { remotePort } = socket;
      this.#sockets.set(remotePort, socket.setNoDelay());
      socket.on('close', () => this.#sockets.delete(remotePort));
    });
    await once(this.server.listen(this.port ?? 0, '127.0.0.1'), 'listening');
    this.port = this.server.server.address().port;
    return this;
  }

  dropConnections() {
    for (const socket of this.#sockets.values()) socket.destroy();
  }

  async stop() {
    this.dropConnections();
    await new Promise((resolve) => this.server.close(resolve));
  }

  async #receive(stream, session, done) {
    const { mailFrom, rcptTo } = session.envelope;
    const envelope = { from: mailFrom.address, to: rcptTo.map(({ address }) => address) };
    const early = await this.#decide('body', session, envelope);
    if (early === 'drop') return this.#act(early, session, done);

    const chunks = [];
    stream.on('data', (chunk) => chunks.push(chunk));
    await new Promise((resolve) => stream.on('end', resolve));
    const message = { ...envelope, raw: Buffer.concat(chunks), at: Date.now(), session };
    // Stored before the reply, as a real relay does, and taken back only by a refusal.
    this.messages.push(message);
    const action = early ?? (await this.#decide('dot', session, message));
    if (/^[45]/.test(action)) this.messages.splice(this.messages.indexOf(message), 1);
    else this.onTaken?.(message);
    this.#act(action, session, done);
  }

  async #decide(stage, session, context) {
    const count = ++this.seen[stage];
    return this.#scripts.get(stage)?.({ ...context, count, session });
  }

  #act(action, session, done) {
    if (action === 'drop') return void this.#sockets.get(session.remotePort)?.destroy();
    const [, code, text] = /^(\d{3}) ?(.*)/.exec(action ?? '250') ?? [];
    if (code < 400) return done(null, text || undefined);
    done(Object.assign(new Error(text || 'Refused'), { responseCode: Number(code) }));
  }
}

export const startSmtpSink = (options) => new SmtpSink(options).start();
