import { Column, Entity, PrimaryColumn } from 'typeorm';

export type DomainStatus = 'not_started' | 'pending' | 'verified' | 'failed';

@Entity('domains')
export class Domain {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') accountId!: string;
  /** Lower case, in punycode. */
  @Column('text') name!: string;
  @Column('text') region!: string;
  @Column('text') status!: DomainStatus;
  /** Why the last check did not verify it. */
  @Column('text', { nullable: true }) detail!: string | null;
  @Column('text') selector!: string;
  @Column('text') publicKey!: string;
  @Column('text', { select: false }) privateKey!: string;
  @Column('timestamptz', { nullable: true }) pendingSince!: Date | null;
  @Column('timestamptz', { nullable: true }) nextCheckAt!: Date | null;
  @Column('timestamptz') createdAt!: Date;
}
