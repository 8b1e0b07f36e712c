import { Body, Get, Ip, Post, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Refusal } from '#common';
import { AdminPassword } from '#operations';
import { ConsoleController, goTo, show, showRefused, type Form } from '../pages.js';
import { Sessions } from './sessions.js';

/** A link to the login page cannot send anyone on to another site. */
const withinConsole = (path = '') => (/^\/admin[/?][\x21-\x7e]*$/.test(path) ? path : '/admin');

@ConsoleController()
export class LoginController {
  constructor(
    private readonly password: AdminPassword,
    private readonly sessions: Sessions,
  ) {}

  @Get('login')
  form(@Res() reply: FastifyReply, @Query() { next }: Form) {
    return show(reply, 'login', { next: withinConsole(next) });
  }

  @Post('login')
  async logIn(@Res() reply: FastifyReply, @Ip() ip: string, @Body() form: Form = {}) {
    const next = withinConsole(form.next);
    try {
      await this.password.check(ip, form.password ?? '');
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return showRefused(reply, error, 'login', { next });
    }
    this.sessions.open(reply);
    return goTo(reply, next);
  }

  @Post('logout')
  logOut(@Res() reply: FastifyReply) {
    this.sessions.close(reply);
    return goTo(reply, '/admin/login');
  }
}
