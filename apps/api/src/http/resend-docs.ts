import { applyDecorators } from '@nestjs/common';
import { ApiOperation, ApiQuery, ApiResponse } from '@nestjs/swagger';

export const EXAMPLE_ID = '019b7c2e-6f10-7a3c-9d54-1f2e3d4c5b6a';
export const EXAMPLE_TIME = '2027-01-02T09:30:00.000Z';

export const Documented = (summary: string, example: object, status = 200) =>
  applyDecorators(
    ApiOperation({ summary }),
    ApiResponse({ status, description: 'Success', schema: { type: 'object', example } }),
  );

export const DocumentedList = (summary: string, item: object) =>
  applyDecorators(
    Documented(summary, { object: 'list', has_more: false, data: [item] }),
    ApiQuery({
      name: 'limit',
      required: false,
      type: 'integer',
      description: '1 to 100; 20 if left out',
    }),
    ApiQuery({
      name: 'after',
      required: false,
      type: String,
      description: 'Items older than this id',
    }),
    ApiQuery({
      name: 'before',
      required: false,
      type: String,
      description: 'Items newer than this id',
    }),
  );
