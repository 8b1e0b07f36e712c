import { Column, Entity, PrimaryColumn } from 'typeorm';

export type Origin = 'bounce' | 'complaint' | 'manual';

@Entity('suppressions')
export class Suppression {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') accountId!: string;
  @Column('text') email!: string;
  @Column('text') origin!: Origin;
  /** The email whose bounce or complaint caused it. */
  @Column('uuid', { nullable: true }) sourceId!: string | null;
  @Column('timestamptz') createdAt!: Date;
}
