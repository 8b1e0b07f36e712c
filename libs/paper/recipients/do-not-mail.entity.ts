import { Column, Entity, PrimaryColumn } from 'typeorm';
import { AddressColumns } from './address/address-columns.js';
import type { Dedupe } from './address/keys.js';

@Entity('do_not_mail')
export class DoNotMailEntry extends AddressColumns {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') accountId!: string;
  @Column('text') scope!: Dedupe;
  @Column('uuid') matchKey!: string;
  @Column('text', { nullable: true }) reason!: string | null;
  @Column('timestamptz') createdAt!: Date;
}
