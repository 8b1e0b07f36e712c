import { ApiProperty } from '@nestjs/swagger';
import { AddressDto, type PostalAddress } from '#paper/recipients';
import { PAPERS, USE_TYPES, type LetterAsset, type LetterTemplate } from '#paper/rendering';

export class LetterTemplateView {
  @ApiProperty({ format: 'uuid' }) id!: string;
  @ApiProperty() name!: string;
  @ApiProperty() body!: string;
  @ApiProperty({ enum: PAPERS }) paper!: string;
  @ApiProperty({ type: AddressDto, nullable: true }) returnAddress!: PostalAddress | null;
  @ApiProperty() duplex!: boolean;
  @ApiProperty() color!: boolean;
  @ApiProperty({ enum: USE_TYPES }) useType!: string;
  @ApiProperty() hasLetterhead!: boolean;
  @ApiProperty({ type: [String], description: 'The fields that the body reads.' })
  fields!: string[];
  @ApiProperty() createdAt!: Date;
  @ApiProperty() updatedAt!: Date;
}

export function templateView(template: LetterTemplate): LetterTemplateView {
  const {
    id,
    name,
    body,
    paper,
    returnAddress,
    duplex,
    color,
    useType,
    fields,
    createdAt,
    updatedAt,
  } = template;
  const hasLetterhead = template.letterheadId !== null;
  return Object.assign(new LetterTemplateView(), {
    id,
    name,
    body,
    paper,
    returnAddress,
    duplex,
    color,
    useType,
    hasLetterhead,
    fields,
    createdAt,
    updatedAt,
  });
}

export class LetterImageView {
  @ApiProperty({ format: 'uuid' }) id!: string;
  @ApiProperty({ description: 'The name of the uploaded file.' }) name!: string;
  @ApiProperty({ description: 'In pixels.' }) width!: number;
  @ApiProperty({ description: 'In pixels.' }) height!: number;
  @ApiProperty({ description: "Shows the image in a template's body." }) markdown!: string;
  @ApiProperty() createdAt!: Date;
}

export function imageView({ id, name, width, height, createdAt }: LetterAsset): LetterImageView {
  const markdown = `![](image:${id} "50mm")`;
  return Object.assign(new LetterImageView(), { id, name, width, height, markdown, createdAt });
}
