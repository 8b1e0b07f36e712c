import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { TemplateContent } from './content.js';

@Entity('email_templates')
export class EmailTemplate {
  /** Unique only within the account, as an imported template keeps the id that it had. */
  @PrimaryColumn('uuid') id!: string;
  @PrimaryColumn('uuid') accountId!: string;
  @Column('text') name!: string;
  @Column('text', { nullable: true }) alias!: string | null;
  @Column('jsonb') draft!: TemplateContent;
  @Column('uuid') draftVersionId!: string;
  @Column('jsonb', { nullable: true, select: false }) published!: TemplateContent | null;
  @Column('uuid', { nullable: true }) publishedVersionId!: string | null;
  @Column('timestamptz', { nullable: true }) publishedAt!: Date | null;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
  @Column('timestamptz', { default: () => 'now()' }) updatedAt!: Date;
}
