import { Injectable, type OnModuleInit } from '@nestjs/common';
import { parse, serialize } from 'cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { AdminPassword, readAdminSecret } from '#accounts';
import { Database } from '#platform/database';
import { expiringToken, isUnexpiredToken } from '#platform/signed-tokens';

const COOKIE = 'sendonce_admin';
const LIFE_SECONDS = 12 * 3600;

/** A login is its signed end time: any API process honours it, and a new password ends them all. */
@Injectable()
export class Sessions implements OnModuleInit {
  private secret!: string;

  constructor(
    private readonly password: AdminPassword,
    private readonly db: Database,
  ) {}

  /** Read once, so that an operator stays logged in, and can see the outage, while Postgres is down. */
  async onModuleInit(): Promise<void> {
    this.secret = await readAdminSecret(this.db);
  }

  isOpen({ headers }: FastifyRequest): boolean {
    const token = parse(headers.cookie ?? '')[COOKIE];
    return token !== undefined && isUnexpiredToken(this.signingKey(), token);
  }

  open(reply: FastifyReply): void {
    const token = expiringToken(this.signingKey(), Date.now() + LIFE_SECONDS * 1000);
    setCookie(reply, token, LIFE_SECONDS);
  }

  close(reply: FastifyReply): void {
    setCookie(reply, '', 0);
  }

  private signingKey(): string {
    return this.secret + this.password.required();
  }
}

function setCookie(reply: FastifyReply, value: string, maxAge: number): void {
  // Behind a proxy that ends TLS, only the browser knows the scheme.
  const secure = reply.request.headers.origin?.startsWith('https:');
  const rules = { path: '/admin', httpOnly: true, sameSite: 'lax', secure, maxAge } as const;
  reply.header('set-cookie', serialize(COOKIE, value, rules));
}
