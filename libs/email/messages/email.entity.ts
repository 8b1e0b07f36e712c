import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Priority } from './priority.js';

export interface Tag {
  name: string;
  value: string;
}

@Entity('emails')
export class Email {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') accountId!: string;
  /** The request that made it, which its replays are counted under. */
  @Column('uuid') requestId!: string;
  @Column('text', { nullable: true }) idempotencyKey!: string | null;
  @Column('text') messageId!: string;
  @Column('text') envelopeFrom!: string;
  /** Every recipient once, as a bare address. */
  @Column('text', { array: true }) envelopeTo!: string[];
  @Column('text') from!: string;
  @Column('text', { array: true }) to!: string[];
  @Column('text', { array: true }) cc!: string[];
  @Column('text', { array: true }) bcc!: string[];
  @Column('text', { array: true }) replyTo!: string[];
  @Column('text') subject!: string;
  @Column('text', { nullable: true }) html!: string | null;
  @Column('text', { nullable: true }) text!: string | null;
  @Column('json', { nullable: true }) headers!: Record<string, string> | null;
  @Column('json', { nullable: true }) tags!: Tag[] | null;
  /** The template that it was made from, which may since have been deleted. */
  @Column('uuid', { nullable: true }) templateId!: string | null;
  /** A message that arrived whole, and goes out as it is. */
  @Column('bytea', { nullable: true, select: false }) raw!: Buffer | null;
  @Column('integer') attachmentCount!: number;
  /** Roughly what loading it costs: bodies, attachments and `raw`. */
  @Column('integer') bytes!: number;
  @Column('text') priority!: Priority;
  @Column('boolean') resendOnUnknown!: boolean;
  @Column('timestamptz', { nullable: true }) scheduledAt!: Date | null;
  @Column('timestamptz', { nullable: true }) contentRemovedAt!: Date | null;
  @Column('timestamptz') createdAt!: Date;
}
