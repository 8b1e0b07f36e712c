import { QueryFailedError, QueryRunnerAlreadyReleasedError } from 'typeorm';

function fieldOf(error: unknown, field: 'code' | 'constraint' | 'syscall'): string {
  const cause: unknown = error instanceof QueryFailedError ? error.driverError : error;
  const value = (cause as Record<string, unknown> | null | undefined)?.[field];
  return typeof value === 'string' ? value : '';
}

export const violates = (error: unknown, constraint: string) =>
  fieldOf(error, 'constraint') === constraint;

/** A lock timeout or a deadlock: nothing was stored, and trying again may work. */
export const isContention = (error: unknown) => ['55P03', '40P01'].includes(fieldOf(error, 'code'));

/** A pooler gave us a server connection that lacks our prepared statement, or already has it. */
export const isPreparedElsewhere = (error: unknown) =>
  ['26000', '42P05'].includes(fieldOf(error, 'code'));

/** The server is a replica, or has been made one. */
export const isReadOnly = (error: unknown) => fieldOf(error, 'code') === '25006';

/** Postgres refused one of the values: SQLSTATE classes 22, 23 and 54. */
export const isDataError = (error: unknown) => /^(22|23|54)/.test(fieldOf(error, 'code'));

/** Postgres is out of reach, or was: a write that failed this way may or may not have committed. */
export function isOutage(error: unknown): boolean {
  if (error instanceof QueryRunnerAlreadyReleasedError || isReadOnly(error)) return true;
  // A stopped server removes its Unix socket, which gives ENOENT.
  if (fieldOf(error, 'syscall') === 'connect') return true;
  if (
    /^(08|28|53|57|25P03|E(CONN|PIPE|TIMEDOUT|HOST|NET|NOTFOUND|AI_))/.test(fieldOf(error, 'code'))
  ) {
    return true;
  }
  // pg gives these no code.
  return (
    error instanceof Error &&
    /Connection terminated|timeout exceeded when trying|is not queryable/.test(error.message)
  );
}
