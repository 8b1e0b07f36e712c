import { Column, Entity, PrimaryColumn } from 'typeorm';

export type Permission = 'full_access' | 'sending_access';

@Entity('api_keys')
export class ApiKey {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') accountId!: string;
  @Column('text') name!: string;
  @Column('text', { select: false }) tokenHash!: string;
  @Column('text') permission!: Permission;
  /** The one domain that a sending key may send from, if it is bound to one. */
  @Column('uuid', { nullable: true }) domainId!: string | null;
  @Column('timestamptz') createdAt!: Date;
  @Column('timestamptz', { nullable: true }) lastUsedAt!: Date | null;
  @Column('timestamptz', { nullable: true }) revokedAt!: Date | null;
}
