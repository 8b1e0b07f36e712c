import { ApiProperty, ApiPropertyOptional } from '@nestjs/swagger';

class RowFault {
  @ApiProperty({
    description: 'As a spreadsheet numbers it; for inline rows, the position from 1.',
  })
  row!: number;
  @ApiProperty() field!: string;
  @ApiProperty() message!: string;
}

class RowRepair {
  @ApiProperty() row!: number;
  @ApiProperty() field!: string;
  @ApiProperty() from!: string;
  @ApiProperty() to!: string;
}

const SKIP_REASONS = ['duplicate', 'hidden', 'do_not_mail'] as const;

export class SkippedRow {
  @ApiProperty() row!: number;
  @ApiProperty({ enum: SKIP_REASONS }) reason!: (typeof SKIP_REASONS)[number];
  @ApiPropertyOptional({ description: 'The row that a duplicate repeats, if it came with it.' })
  sameAs?: number;
  @ApiPropertyOptional({ format: 'uuid', description: 'Given when the rows are those of a list.' })
  recipientId?: string;
}

class Column {
  @ApiProperty() header!: string;
  @ApiProperty({
    type: String,
    nullable: true,
    description: 'The part of the address that it gave.',
  })
  part!: string | null;
  @ApiProperty({ type: String, nullable: true, description: 'The merge field that it became.' })
  field!: string | null;
}

export class ImportReport {
  @ApiPropertyOptional({ format: 'uuid', description: 'Absent from a preview.' })
  id?: string;
  @ApiProperty({
    type: Number,
    description: 'Rows read, leaving out titles, headers, totals and empty rows.',
  })
  total = 0;
  @ApiProperty({ type: Number }) imported = 0;
  @ApiProperty({
    type: Number,
    description: 'Rows that repeat an earlier one. Only `dedupe` leaves them out.',
  })
  duplicates = 0;
  @ApiProperty({ type: [RowFault], description: 'The first 10,000.' })
  rejected: RowFault[] = [];
  @ApiProperty({ type: Number }) rejectedCount = 0;
  @ApiProperty({
    type: [SkippedRow],
    description: 'The first 10,000 sound rows that were left out.',
  })
  skipped: SkippedRow[] = [];
  @ApiProperty({ type: Number }) skippedCount = 0;
  @ApiProperty({ type: [RowRepair], description: 'The first 10,000.' })
  repaired: RowRepair[] = [];
  @ApiProperty({ type: Number }) repairedCount = 0;
  @ApiProperty({ type: [RowFault], description: 'Rows that were imported but deserve a look.' })
  warnings: RowFault[] = [];
  @ApiProperty({ type: [Number], description: 'Totals, footers and repeated headers.' })
  ignoredRows: number[] = [];
  @ApiProperty({ type: [Column] }) columns: Column[] = [];
}
