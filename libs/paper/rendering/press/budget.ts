import { counted, hasTooManyMarks } from '#platform/text';
import { sumOf } from '#platform/units';
import { Unprintable } from './job.js';
import type { Block, Run } from './markdown.js';

// Work is counted, or measured in processor time, so a busy machine fails no letter.

export const MAX_LETTER_CHARACTERS = 200_000;
const MAX_STEPS = 500_000;
const MAX_VALUES_MADE = 1_000_000;
/** A call of a filter or an operator takes about as long as this many turns of an empty loop. */
const STEPS_PER_CALL = 5;
const CHARACTERS_PER_STEP = 100;
/** For work that no count sees. It is several times what the longest letter that can print takes. */
const MAX_LIQUID_SECONDS = 3;
const STEPS_BETWEEN_CLOCK_READS = 200;

/** What Typst needs for each thing, as measured. One unit is about 128 bytes and a microsecond. */
const WEIGHTS = { character: 1, line: 24, run: 28, block: 100, cell: 200, item: 400, page: 800 };
export const PAGE_WEIGHT = WEIGHTS.page;
export const STEP_WEIGHT = 2;
/** Typst reuses the layout of a block that it has seen. */
export const REPEAT_DISCOUNT = 1 / 4;
export const MAX_LETTER_WEIGHT = 3_000_000;
/** A job ends with the letter that takes it past this, and the next job begins with the rest. */
export const MAX_JOB_WEIGHT = 2_000_000;

/** The letter needs more work than one may take. */
export class OverBudget extends Unprintable {}

/** Counts what one letter's Liquid does. */
export class LiquidBudget {
  steps = 0;
  private valuesMade = 0;
  private nextClockRead = STEPS_BETWEEN_CLOCK_READS;
  private firstClockRead?: number;

  /** In place of Liquid's clock, which it checks before each tag, output and turn of a loop. */
  readonly renderLimit = { check: () => this.spend(1) };

  /** Liquid reports here the length of each range, list and text that it makes. */
  readonly memoryLimit = {
    use: (count: number) => {
      if (count > 0 && (this.valuesMade += count) > MAX_VALUES_MADE) {
        throw new OverBudget(
          `The letter's ranges and filters are over the limit of ${counted(MAX_VALUES_MADE, 'items and characters')}`,
        );
      }
    },
  };

  /** A filter or an operator may read the whole of each value that it is given. */
  spendOnCall(operands: unknown[]): void {
    this.spend(operands.reduce<number>((sum, value) => sum + stepsToRead(value), STEPS_PER_CALL));
  }

  private spend(steps: number): void {
    if ((this.steps += steps) > MAX_STEPS) throw overLimit(counted(MAX_STEPS, 'steps'));
    if (this.steps < this.nextClockRead) return;
    this.nextClockRead = this.steps + STEPS_BETWEEN_CLOCK_READS;
    const now = processorSeconds();
    if (now - (this.firstClockRead ??= now) <= MAX_LIQUID_SECONDS) return;
    // It weighs as much as a letter can, so that its job ends before the watchdog ends the press.
    this.steps = MAX_STEPS;
    throw overLimit(`${MAX_LIQUID_SECONDS} seconds of processor time`);
  }
}

const overLimit = (limit: string) =>
  new OverBudget(`The letter is over the limit of ${limit}: make its loops shorter`);

export function processorSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

function stepsToRead(value: unknown): number {
  if (Array.isArray(value)) return value.length;
  const text = typeof value === 'object' && value && 'shown' in value ? value.shown : value;
  return typeof text === 'string' ? text.length / CHARACTERS_PER_STEP : 0;
}

export function weightOfText(text: string): number {
  const lines = text.includes('\n') ? text.split('\n').length - 1 : 0;
  return text.length * WEIGHTS.character + lines * WEIGHTS.line;
}

/** An image may fill a page. */
const weightOfRuns = (runs: Run[]) =>
  sumOf(runs, (run) => ('text' in run ? WEIGHTS.run + weightOfText(run.text) : WEIGHTS.page));

export function weightOf(block: Block): number {
  if ('runs' in block) return WEIGHTS.block + weightOfRuns(block.runs);
  if ('items' in block) return sumOf(block.items, (item) => WEIGHTS.item + sumOf(item, weightOf));
  if ('blocks' in block) return WEIGHTS.block + sumOf(block.blocks, weightOf);
  if ('rows' in block) return sumOf(block.rows.flat(), (cell) => WEIGHTS.cell + weightOfRuns(cell));
  return block.kind === 'pagebreak' ? WEIGHTS.page : WEIGHTS.block;
}

export function assertFewMarks(text: string, where: string): void {
  if (!hasTooManyMarks(text)) return;
  throw new Unprintable(`There are more than 30 accents or invisible marks in a row in ${where}`);
}
