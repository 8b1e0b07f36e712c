import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('webhooks')
export class Webhook {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') accountId!: string;
  @Column('text') endpoint!: string;
  @Column('text', { array: true }) events!: string[];
  @Column('text') status!: 'enabled' | 'disabled' | 'deleted';
  @Column('text') signingSecret!: string;
  @Column('text', { nullable: true }) previousSecret!: string | null;
  @Column('timestamptz', { nullable: true }) rotatedAt!: Date | null;
  @Column('timestamptz') createdAt!: Date;
}
