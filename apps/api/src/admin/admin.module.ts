import { Module } from '@nestjs/common';
import { AdminPassword } from '#operations';
import { LoginController } from './access/login.controller.js';
import { Sessions } from './access/sessions.js';
import { BullBoard } from './queues/bull-board.js';

@Module({
  controllers: [LoginController],
  providers: [AdminPassword, Sessions, BullBoard],
})
export class AdminModule {}
