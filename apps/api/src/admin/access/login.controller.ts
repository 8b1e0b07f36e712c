import { Get, Ip, Post, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { AdminPassword } from '#accounts';
import {
  QueryForm,
  ConsoleController,
  goBack,
  goTo,
  BodyForm,
  refusalOf,
  show,
  showRefused,
  type Form,
} from '../pages.js';
import { Sessions } from './sessions.js';

@ConsoleController()
export class LoginController {
  constructor(
    private readonly password: AdminPassword,
    private readonly sessions: Sessions,
  ) {}

  @Get('login')
  form(@Res() reply: FastifyReply, @QueryForm() { next }: Form) {
    return show(reply, 'login', { next });
  }

  @Post('login')
  async logIn(
    @Res() reply: FastifyReply,
    @Ip() ip: string,
    @BodyForm() { password = '', next }: Form,
  ) {
    try {
      await this.password.check(ip, password);
    } catch (error) {
      return showRefused(reply, refusalOf(error), 'login', { next });
    }
    this.sessions.open(reply);
    return goBack(reply, next);
  }

  @Post('logout')
  logOut(@Res() reply: FastifyReply) {
    this.sessions.close(reply);
    return goTo(reply, '/admin/login');
  }
}
