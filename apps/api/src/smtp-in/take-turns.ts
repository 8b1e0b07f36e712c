import type { SMTPServer } from 'smtp-server';

export type Connection = SMTPServer['connections'] extends Set<infer Each> ? Each : never;

export interface Turns {
  run(step: () => void): void;
  isLoggedIn(): boolean;
}

const ENVELOPE_COMMAND = /^(MAIL|RCPT|DATA)/i;

/** The library writes each reply by itself. Those to a pipelined envelope can share one packet. */
function shareWrite({ _socket: socket }: Connection, command: Buffer): void {
  if (!ENVELOPE_COMMAND.test(command.toString('latin1', 0, 4))) socket.uncork();
  else if (!socket.writableCorked) {
    socket.cork();
    setImmediate(() => socket.uncork());
  }
}

/**
 * The library reads no further while a command waits. The opening EHLO does not wait: it costs no more
 * than accepting the connection did, and only so many are accepted in a pass.
 */
function answerInTurn(connection: Connection, turns: Turns): void {
  const answer = connection._onCommand.bind(connection);
  let isFirst = true;
  connection._onCommand = (command, readNext) => {
    // Strangers share one lane, so each gets one command in a turn, however many it has pipelined.
    const next = turns.isLoggedIn() ? readNext : () => setImmediate(() => readNext?.());
    const step = () => {
      if (connection._closed) return;
      if (turns.isLoggedIn()) shareWrite(connection, command);
      answer(command, next);
    };
    const isOpening = isFirst && /^[EH]{2}LO/i.test(command.toString('latin1', 0, 4));
    isFirst = false;
    if (isOpening) step();
    else turns.run(step);
  };
}

/** A handshake takes milliseconds. Begun once the client's hello is there, that falls within its turn. */
function shakeHandsInTurn(connection: Connection, turns: Turns): void {
  const upgrade = connection.upgrade.bind(connection);
  connection.upgrade = (...given) => {
    const step = () => {
      if (!connection._closing && !connection._closed) upgrade(...given);
    };
    connection._socket.unpipe().once('readable', () => turns.run(step));
  };
}

/**
 * Makes each of a connection's commands, and its TLS handshake, wait for a turn on the event loop. The
 * library has no hook for a command such as NOOP, so this wraps the methods that they go through.
 */
export function takeTurns(connection: Connection, turns: Turns): void {
  answerInTurn(connection, turns);
  shakeHandsInTurn(connection, turns);
}
