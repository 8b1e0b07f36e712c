import { Injectable } from '@nestjs/common';
import { createHash, timingSafeEqual } from 'node:crypto';
import ipaddr from 'ipaddr.js';
import { LRUCache } from 'lru-cache';
import { Settings } from '#platform/config';
import { Database } from '#platform/database';
import { Refusal } from '#platform/errors';
import { log } from '#platform/logging';
import { COUNT_GUESS } from './sql/count-guess.js';

const MAX_WRONG = 10;
const WINDOW_SECONDS = 60;

/** The WWW-Authenticate header that goes with a 401. */
export const BASIC_CHALLENGE = 'Basic realm="Sendonce", charset="UTF-8"';

const digest = (text: string) => createHash('sha256').update(text).digest();

/** What guesses are counted by: an IPv4 address, or an IPv6 /64, which one subscriber usually holds. */
function sourceOf(ip: string): string {
  // A proxy may pass on any text as the address. All such text shares one count, or varying it
  // would give unlimited guesses.
  if (!ipaddr.isValid(ip)) return 'unknown';
  const address = ipaddr.process(ip);
  return address instanceof ipaddr.IPv6 ? address.parts.slice(0, 4).join(':') : address.toString();
}

/** The one check of ADMIN_PASSWORD. Each method returns if the caller may pass, and refuses if not. */
@Injectable()
export class AdminPassword {
  /** Keeps a flood of guesses away from Postgres, and is the limit while Postgres is down. */
  private readonly wrongInThisProcess = new LRUCache<string, number>({
    max: 10_000,
    ttl: WINDOW_SECONDS * 1000,
    noUpdateTTL: true,
  });

  constructor(
    private readonly settings: Settings,
    private readonly db: Database,
  ) {}

  /** Gives the password. Without one, nothing is open. */
  required(): string {
    const { adminPassword } = this.settings;
    if (adminPassword) return adminPassword;
    throw new Refusal(403, 'admin_closed', 'This is closed until ADMIN_PASSWORD is set');
  }

  async checkBasic(ip: string, authorization: string | undefined): Promise<void> {
    this.required();
    const encoded = /^Basic +(\S+)$/i.exec(authorization ?? '')?.[1];
    if (!encoded) {
      throw new Refusal(401, 'unauthorized', 'Use HTTP Basic, as "admin" with ADMIN_PASSWORD');
    }
    await this.verify(ip, Buffer.from(encoded, 'base64').toString());
  }

  check(ip: string, password: string): Promise<void> {
    return this.verify(ip, `admin:${password}`);
  }

  private async verify(ip: string, credentials: string): Promise<void> {
    const right = timingSafeEqual(digest(credentials), digest(`admin:${this.required()}`));
    // Past the limit a right guess is refused too, or the refusal would tell which one it was.
    if ((await this.earlierWrongGuesses(sourceOf(ip), right ? 0 : 1)) >= MAX_WRONG) {
      throw new Refusal(429, 'too_many_guesses', 'Too many wrong passwords. Wait a minute.', {
        retryAfterSeconds: WINDOW_SECONDS,
      });
    }
    if (right) return;
    log.warn({ ip }, 'wrong admin password');
    throw new Refusal(401, 'unauthorized', 'That is not the admin password');
  }

  private async earlierWrongGuesses(source: string, adding: number): Promise<number> {
    const local = this.wrongInThisProcess.get(source) ?? 0;
    if (local >= MAX_WRONG) return local;
    if (adding > 0) this.wrongInThisProcess.set(source, local + adding);
    const [shared] = await this.db
      .query<{ wrong: number }>(COUNT_GUESS, [source, adding, WINDOW_SECONDS], 1000)
      .catch(() => []);
    return shared ? shared.wrong - adding : local;
  }
}
