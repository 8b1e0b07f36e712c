import 'reflect-metadata';
import { Body, Controller, HttpCode, Module, Post, ValidationPipe } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { Idempotent, NodeIdempotencyModule, StorageAdapterEnum } from '@node-idempotency/nestjs';
import { Queue } from 'bullmq';
import * as transformerPackage from 'class-transformer';
import { IsEmail, IsOptional, IsString } from 'class-validator';
import { connection, openMails, QUEUE } from './store.js';

const mails = await openMails();
const queue = new Queue(QUEUE, { connection });

class SendDto {
  @IsEmail() from: string;
  @IsEmail() to: string;
  @IsString() subject: string;
  @IsOptional() @IsString() html?: string;
  @IsOptional() @IsString() text?: string;
}

@Controller('emails')
class MailController {
  @Post()
  @HttpCode(200)
  @Idempotent()
  async send(@Body() dto: SendDto) {
    const [{ id }] = (await mails.insert(dto)).identifiers;
    await queue.add('send', { id }, { removeOnComplete: true });
    return { object: 'email', id };
  }
}

@Module({
  imports: [
    NodeIdempotencyModule.forRootAsync({
      storage: { adapter: StorageAdapterEnum.redis, options: connection },
    }),
  ],
  controllers: [MailController],
})
class AppModule {}

const app = await NestFactory.create(AppModule, new FastifyAdapter());
app.useGlobalPipes(new ValidationPipe({ whitelist: true, transformerPackage }));
await app.listen(0, '127.0.0.1');
process.send({ url: await app.getUrl() });
