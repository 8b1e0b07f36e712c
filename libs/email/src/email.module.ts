import { Module } from '@nestjs/common';
import { Acceptor } from './accept/acceptor.js';
import { Emails } from './emails.js';

@Module({ providers: [Acceptor, Emails], exports: [Acceptor, Emails] })
export class EmailModule {}
