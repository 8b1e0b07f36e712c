import { PickType } from '@nestjs/swagger';
import { readAddress } from '#paper/recipients';
import { invalid } from '#platform/errors';
import { isPostcard } from '../formats.js';
import { CreateLetterTemplateDto } from '../letter-template.dto.js';
import type { LetterTemplate } from '../letter-template.entity.js';
import { DEFAULTS } from '../letter-templates.js';
import { assertPartsSuit } from '../template-checks.js';
import type { LetterDesign } from '../letter.js';
import { pdfsOfDesign } from './template-documents.js';

/** How a single letter's PDF is printed and posted. */
export class PrintOptionsDto extends PickType(CreateLetterTemplateDto, [
  'paper',
  'window',
  'postedIn',
  'returnAddress',
  'duplex',
  'color',
  'useType',
]) {}

/**
 * The design of letters that each bring their own PDF. A template gives its enclosures and whatever
 * options are left out. Equal options give equal JSON, which is what lets letters share a batch.
 */
export function designForDocuments(
  accountId: string,
  options: PrintOptionsDto,
  template?: LetterTemplate,
): LetterDesign {
  const base = template ?? { ...DEFAULTS, color: false };
  const { paper = base.paper, window = base.window, postedIn = base.postedIn } = options;
  const { duplex = base.duplex, color = base.color, useType = base.useType } = options;
  const { returnAddress: given } = options;
  const { enclosures } = base;
  if (isPostcard(paper)) throw invalid('file', 'file cannot be used with a postcard');
  assertPartsSuit({ paper, window }, false, false);
  if (enclosures.length > 0 && paper !== base.paper) {
    throw invalid('paper', `paper must be ${base.paper}, like the template's enclosures`);
  }
  return {
    accountId,
    body: '',
    paper,
    window,
    postedIn: postedIn?.toUpperCase() ?? null,
    returnAddress:
      given === undefined ? base.returnAddress : given && readAddress(given, 'returnAddress'),
    duplex,
    color,
    useType,
    letterheadId: null,
    imageIds: [],
    locale: base.locale,
    timeZone: base.timeZone,
    ...pdfsOfDesign({ document: null, enclosures }),
  };
}
