import { Injectable, type OnModuleInit } from '@nestjs/common';
import { parse, serialize } from 'cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { createHmac, timingSafeEqual } from 'node:crypto';
import { AdminPassword } from '#accounts';
import { Database } from '#platform/database';

const COOKIE = 'sendonce_admin';
const SHAPE = /^(\d{13})\.([\w-]{43})$/;
const LIFE_SECONDS = 12 * 3600;

/** A login is its signed end time: any API process honours it, and a new password ends them all. */
@Injectable()
export class Sessions implements OnModuleInit {
  private secret!: string;

  constructor(
    private readonly password: AdminPassword,
    private readonly db: Database,
  ) {}

  /** Read once, so that the console can still say so when Postgres is down. */
  async onModuleInit(): Promise<void> {
    const [row] = await this.db.query<{ secret: string }>('SELECT secret FROM admin_secret');
    if (!row) throw new Error('The admin_secret table is empty');
    this.secret = row.secret;
  }

  isOpen({ headers }: FastifyRequest): boolean {
    const [, endsAt, signature] = SHAPE.exec(parse(headers.cookie ?? '')[COOKIE] ?? '') ?? [];
    if (!endsAt || !signature || Number(endsAt) < Date.now()) return false;
    return timingSafeEqual(Buffer.from(signature), Buffer.from(this.signatureOf(endsAt)));
  }

  open(reply: FastifyReply): void {
    const endsAt = String(Date.now() + LIFE_SECONDS * 1000);
    setCookie(reply, `${endsAt}.${this.signatureOf(endsAt)}`, LIFE_SECONDS);
  }

  close(reply: FastifyReply): void {
    setCookie(reply, '', 0);
  }

  private signatureOf(endsAt: string): string {
    const key = this.secret + this.password.required();
    return createHmac('sha256', key).update(endsAt).digest('base64url');
  }
}

function setCookie(reply: FastifyReply, value: string, maxAge: number): void {
  // Behind a proxy that ends TLS, only the browser knows the scheme.
  const secure = reply.request.headers.origin?.startsWith('https:');
  const rules = { path: '/admin', httpOnly: true, sameSite: 'lax', secure, maxAge } as const;
  reply.header('set-cookie', serialize(COOKIE, value, rules));
}
