import { All, Controller, Req } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { Refusal } from '#platform/errors';

/** What Resend has and Sendonce lacks, by the start of its routes. */
const MISSING = {
  '/audiences': 'Audiences',
  '/automations': 'Automations',
  '/broadcasts': 'Broadcasts',
  '/contact-properties': 'Contact properties',
  '/contacts': 'Contacts',
  '/emails/:id/share': 'Share links',
  '/emails/metrics': 'Email metrics',
  '/emails/receiving': 'Inbound emails',
  '/events': 'Automation events',
  '/inboxes': 'Inboxes',
  '/logs': 'Request logs',
  '/oauth': 'OAuth grants',
  '/segments': 'Segments',
  '/topics': 'Topics',
  '/usage': 'Usage reports',
};

/** A bare 404 would read as a wrong id or base URL. */
@ApiExcludeController()
@Controller()
export class UnsupportedController {
  @All(Object.keys(MISSING).flatMap((start) => [start, `${start}/*`]))
  refuse(@Req() { routeOptions }: FastifyRequest): never {
    const start = routeOptions.url?.replace(/\/\*$/, '') as keyof typeof MISSING;
    throw new Refusal(422, 'not_supported', `${MISSING[start]} are not supported by Sendonce`);
  }
}
