import { v7 } from 'uuid';

/**
 * Ids for rows made in SQL: a time-ordered UUID whose last six digits count up. They sort in the
 * order of the list and fill an index from one end.
 */
export const newIdSeries = () => v7().slice(0, -6);

export const idInSeries = (series: string, index: string) =>
  `(${series} || lpad(to_hex(${index}), 6, '0'))::uuid`;

export const batchIds = (series: string, letters: number, batchSize: number) =>
  Array.from(
    { length: Math.ceil(letters / batchSize) },
    (_, index) => series + index.toString(16).padStart(6, '0'),
  );
