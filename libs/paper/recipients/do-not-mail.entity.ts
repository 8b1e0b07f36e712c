import { Column, Entity, PrimaryColumn } from 'typeorm';
import { AddressColumns } from './address/address-columns.js';
import type { Dedupe } from './address/keys.js';

export const APPLIES_TO = ['all', 'marketing'] as const;
export type AppliesTo = (typeof APPLIES_TO)[number];

@Entity('do_not_mail')
export class DoNotMailEntry extends AddressColumns {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') accountId!: string;
  @Column('text') scope!: Dedupe;
  @Column('text') appliesTo!: AppliesTo;
  @Column('uuid') matchKey!: string;
  @Column('boolean') erased!: boolean;
  @Column('text', { nullable: true }) reason!: string | null;
  @Column('timestamptz') createdAt!: Date;
}
