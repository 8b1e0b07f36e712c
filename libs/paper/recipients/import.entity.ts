import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('imports')
export class PastImport {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') accountId!: string;
  @Column('uuid') listId!: string;
  @Column('text', { nullable: true }) filename!: string | null;
  @Column('text', { array: true }) headers!: string[];
  @Column('integer') total!: number;
  @Column('integer') imported!: number;
  @Column('integer') duplicates!: number;
  @Column('integer') rejectedCount!: number;
  @Column('integer') repairedCount!: number;
  @Column('timestamptz', { nullable: true }) contentRemovedAt!: Date | null;
  @Column('timestamptz') createdAt!: Date;
}
