import { Column, Entity, PrimaryColumn } from 'typeorm';
import { AddressColumns } from './address/address-columns.js';
import type { FieldMeaning, FieldValue } from './address/postal-address.js';

@Entity('recipients')
export class StoredRecipient extends AddressColumns {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') accountId!: string;
  @Column('uuid') listId!: string;
  @Column('jsonb') fields!: Record<string, FieldValue>;
  @Column('jsonb', { nullable: true }) meanings!: Record<string, FieldMeaning> | null;
  @Column('integer', { nullable: true }) sourceRow!: number | null;
  @Column('uuid') addressKey!: string;
  @Column('uuid') personKey!: string;
  @Column('timestamptz') createdAt!: Date;
  @Column('timestamptz') updatedAt!: Date;
}
