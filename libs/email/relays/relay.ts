export interface Outgoing {
  from: string;
  to: string[];
  message: Buffer;
  /** DKIM's header and the provider's, to go before the message. Joining them would copy a message of any size. */
  signature?: Buffer;
  /** Asks for every kind of DSN under this ENVID, if the relay offers them. */
  envelopeId?: string;
  needsUtf8: boolean;
  /** A message that came whole over SMTP can have such a body, and so can one that encloses another. */
  is8Bit?: boolean;
  /** It could be built in 7 bits instead, so a relay without 8BITMIME is not to be given it. */
  has7BitForm?: boolean;
  /** If the relay allows no more connections, it is withheld, to wait its turn with other mail and not here. */
  needsFreeConnection?: boolean;
  /** It would wear out a sound connection, so it opens one of its own if there is room. */
  isLikelyRefused?: boolean;
  /** Awaited when only the irreversible step is left. If it rejects, that step is not taken. */
  beforeDot(accepted: string[], refused: Refusals): Promise<void>;
  /** Polled until the dot; true gives up while that is still safe. */
  abandoned(): boolean;
  /** How long the relay may keep silent before the dot. It is polled too, as it can change. */
  maxSilenceMs(): number;
}

/** The relay's reply to each recipient that it turned away. */
export type Refusals = Record<string, string>;

/** Where in a transaction the relay said no. `data` is the DATA command or the final dot. */
export type Step = 'mail' | 'rcpt' | 'data';

/** How one transaction ended for the recipients who were not refused one by one. */
export type Ending =
  /** `relayMessageId` is the id by which the relay's own log knows the message. */
  | { ending: 'accepted'; relayMessageId?: string }
  /** The relay said no, with a 4xx or 5xx reply. */
  | { ending: 'refused'; step: Step }
  /** The relay has said that it cannot carry such a message, though another may. */
  | { ending: 'unsupported'; wants7Bit?: boolean }
  /** The connection broke before the dot. */
  | { ending: 'interrupted' }
  /** The relay kept silent for too long before the dot. */
  | { ending: 'stalled' }
  /** The relay cannot be reached or refuses our login, which is no fault of this message. */
  | { ending: 'unreachable' }
  /** We chose not to finish: the mark was refused, no connection is free, or the worker is stopping. */
  | { ending: 'withheld' }
  /** The dot went out and no clear answer came. */
  | { ending: 'silent' };

export type Attempt = Ending & { reply: string; refused: Refusals; hasLostConnection?: boolean };

export interface Relay {
  /** Callers keep to the relay's number of connections. */
  send(outgoing: Outgoing): Promise<Attempt>;
  /** How many connections it was last found to allow. */
  readonly connectionLimit?: number;
  /** It refuses new connections, and at most half of those that it allowed are left. */
  readonly isShortOfConnections?: boolean;
  /** Why no connection can be made, until one can. */
  outage(): string | undefined;
  /** How long a send has waited for a reply, with no other answered meanwhile. */
  silentMs(): number;
  closeRefusedConnections?(): void;
  close(): void;
}
