import Big from 'big.js';
import { Unprintable } from '../job.js';

/** A quotient keeps twice the decimals that are read from it, so 100 ÷ 3 × 3 is 100 again. */
const KEPT_DECIMALS = 40;
const READ_DECIMALS = 20;
const MAX_DIGITS = 60;
const Exact = Big();
Exact.DP = KEPT_DECIMALS;

const decimalsIn = (text: string) => /\.(\d+)$/.exec(text)?.[1]?.length ?? 0;

/** An exact number, with how many decimals it was written with: 75.00 is not printed as 75. */
export class Decimal {
  private constructor(
    private readonly exact: Big,
    private readonly decimals: number,
  ) {
    if (exact.e > MAX_DIGITS) throw new Unprintable(`A number has more than ${MAX_DIGITS} digits`);
  }

  /** `shown` is how the number was written, if in another form: "1.250,50 €" has two decimals. */
  static of(number: string | number, shown = String(number)): Decimal {
    const exact = new Exact(number).round(KEPT_DECIMALS);
    const decimals = /[.,](\d{1,20})\D*$/.exec(shown)?.[1]?.length ?? 0;
    // The last separator may be a thousands separator, and then the digits do not line up.
    const linesUp =
      decimals > 0 && exact.abs().times(`1e${decimals}`).round().eq(shown.replace(/\D/g, ''));
    return new Decimal(exact, linesUp ? decimals : 0);
  }

  plus(other: Decimal): Decimal {
    return this.result(this.exact.plus(other.exact), Math.max(this.decimals, other.decimals));
  }

  minus(other: Decimal): Decimal {
    return this.result(this.exact.minus(other.exact), Math.max(this.decimals, other.decimals));
  }

  times(other: Decimal): Decimal {
    return this.scaled(this.exact.times(other.exact), other);
  }

  dividedBy(other: Decimal): Decimal {
    if (other.isZero()) throw new Unprintable('A number is divided by zero');
    return this.scaled(this.exact.div(other.exact), other);
  }

  /** With the sign of the divisor, as in Liquid. */
  modulo(other: Decimal): Decimal {
    return this.minus(other.times(this.dividedBy(other).floor()));
  }

  abs(): Decimal {
    return new Decimal(this.exact.abs(), this.decimals);
  }

  /** A half goes away from zero. */
  round(decimals: number): Decimal {
    return new Decimal(this.read().round(decimals, Big.roundHalfUp), Math.max(decimals, 0));
  }

  floor(): Decimal {
    return new Decimal(this.read().round(0, this.exact.lt(0) ? Big.roundUp : Big.roundDown), 0);
  }

  ceil(): Decimal {
    return new Decimal(this.read().round(0, this.exact.lt(0) ? Big.roundDown : Big.roundUp), 0);
  }

  compare(other: Decimal): number {
    return this.read().cmp(other.read());
  }

  isZero(): boolean {
    return this.read().eq(0);
  }

  toNumber(): number {
    return this.read().toNumber();
  }

  /** Never with an exponent. A quotient that does not end is cut to 12 decimals. */
  toString(): string {
    const ends = this.read().eq(this.exact);
    const value = ends ? this.exact : this.read().round(12);
    const decimals = Math.max(this.decimals, decimalsIn(value.toFixed()));
    return (value.eq(0) ? value.abs() : value).toFixed(decimals);
  }

  private read(): Big {
    return this.exact.round(READ_DECIMALS);
  }

  /** A product keeps an amount's cents, but not the further zeros of a rate: 200.00 × 0.075 is 15.00. */
  private scaled(exact: Big, other: Decimal): Decimal {
    return this.result(exact, Math.max(this.decimals, other.decimals) >= 2 ? 2 : 0);
  }

  private result(exact: Big, decimals: number): Decimal {
    return new Decimal(exact.round(KEPT_DECIMALS), decimals);
  }
}
