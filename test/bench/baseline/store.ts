import { Column, CreateDateColumn, DataSource, Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity('baseline_mail')
export class Mail {
  @PrimaryGeneratedColumn('uuid') id: string;
  @Column('text') from: string;
  @Column('text') to: string;
  @Column('text') subject: string;
  @Column('text', { nullable: true }) html: string;
  @Column('text', { nullable: true }) text: string;
  @Column('text', { default: 'queued' }) status: string;
  @CreateDateColumn() createdAt: Date;
}

export const QUEUE = 'baseline';
export const connection = { url: process.env.REDIS_URL };

export async function openMails() {
  const url = process.env.DATABASE_URL;
  const source = new DataSource({
    type: 'postgres',
    url,
    poolSize: 10,
    entities: [Mail],
    synchronize: true,
  });
  return (await source.initialize()).getRepository(Mail);
}
