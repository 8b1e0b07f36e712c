import { Column } from 'typeorm';
import type { PostalAddress } from './postal-address.js';

export abstract class AddressColumns implements PostalAddress {
  @Column('text') name!: string;
  @Column('text', { nullable: true }) company!: string | null;
  @Column('text') addressLine1!: string;
  @Column('text', { nullable: true }) addressLine2!: string | null;
  @Column('text') city!: string;
  @Column('text', { nullable: true }) state!: string | null;
  @Column('text') postalCode!: string;
  @Column('text') country!: string;
}
