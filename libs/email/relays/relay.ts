export interface Outgoing {
  from: string;
  to: string[];
  message: Buffer;
  /** A DKIM header, to go before the message. Joining them would copy a message of any size. */
  signature?: Buffer;
  needsUtf8: boolean;
  /** Only a message that came whole over SMTP can have such a body. */
  is8Bit?: boolean;
  /** Awaited when only the irreversible step is left. If it rejects, that step is not taken. */
  beforeDot(accepted: string[], refused: Refusals): Promise<void>;
  /** Polled during a slow start; true gives up while that is still safe. */
  abandoned(): boolean;
}

/** The relay's reply to each recipient that it turned away. */
export type Refusals = Record<string, string>;

/** A demand that we log in, or a refusal of our login. It is never a final word on the mail. */
export const isAboutLogin = (reply: string) => /^53[0458]/.test(reply);

/** What became of the recipients who were not refused one by one. */
export type Ending =
  /** The relay took the message. */
  | 'accepted'
  /** The relay said no, with a 4xx or 5xx reply. */
  | 'refused'
  /** The attempt broke off before the dot. */
  | 'interrupted'
  /** The relay cannot be reached or refuses our login, which is no fault of this message. */
  | 'unreachable'
  /** We chose not to finish: the mark was refused, or the worker is stopping. */
  | 'withheld'
  /** The dot went out and no clear answer came. */
  | 'silent';

export interface Attempt {
  ending: Ending;
  reply: string;
  refused: Refusals;
}

export interface Relay {
  /** Names the relay to people. It holds no credentials. */
  readonly name: string;
  /** Callers keep to SMTP_CONNECTIONS sends at once. */
  send(outgoing: Outgoing): Promise<Attempt>;
  trouble(): string | undefined;
  close(): void;
}
