import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('webhook_attempts')
export class WebhookAttempt {
  @PrimaryColumn('uuid') eventId!: string;
  @PrimaryColumn('uuid') id!: string;
  /** 0 when no answer came; `response` then says why. */
  @Column('integer') httpStatusCode!: number;
  @Column('text') response!: string;
  @Column('timestamptz') sentAt!: Date;
}
