import { Column, Entity, PrimaryColumn } from 'typeorm';

@Entity('qr_codes')
export class QrCode {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') accountId!: string;
  @Column('uuid') campaignId!: string;
  @Column('text') url!: string;
  /** Signs the campaign's links, so that none needs storing and none can be guessed. */
  @Column('text') secret!: string;
  @Column('boolean') onLetters!: boolean;
  @Column('bigint') scans!: number;
  @Column('timestamptz') createdAt!: Date;
  @Column('timestamptz') updatedAt!: Date;
}
