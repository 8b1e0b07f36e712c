import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { SwaggerModule, type OpenAPIObject } from '@nestjs/swagger';
import { buildDocument } from './document.js';

/** Serves /openapi.json and /docs. The document is built by the first request for either. */
export function mountOpenApi(app: NestFastifyApplication): void {
  let document: OpenAPIObject | undefined;
  SwaggerModule.setup('docs', app, () => (document ??= buildDocument(app)), {
    jsonDocumentUrl: 'openapi.json',
    raw: ['json'],
    customSiteTitle: 'Sendonce API',
    // The standalone layout's badge would send this server's URL to validator.swagger.io.
    swaggerOptions: { layout: 'BaseLayout', validatorUrl: null, docExpansion: 'list' },
  });
}
