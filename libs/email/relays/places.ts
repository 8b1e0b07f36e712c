import { groupBy } from '#platform/units';

/** A send that has had its place for less time than this keeps it, whoever is waiting. */
export const SLOW_MS = 500;
/** For this long after a place was taken back, the account or domain that lost it cannot have it again. */
const CAP_MS = 10_000;

/** Whom a send is from and for. */
export interface Parties {
  accountId: string;
  to: string[];
}

export interface Place extends Parties {
  readonly since: number;
  /** Until it is `marked`, nothing irreversible has happened, and it can be taken back. */
  state: 'sending' | 'waiting_to_mark' | 'marked' | 'taken_back';
}

const domainOf = (address: string) => address.slice(address.lastIndexOf('@') + 1).toLowerCase();
const goesTo = ({ to }: Parties, domain: string) => to.some((one) => domainOf(one) === domain);

/**
 * Who holds a limited number of places, such as one relay's connections. While nobody else asks, an account
 * may hold them all. One of them can always be taken back, since the last is not allowed past its mark.
 */
export class Places {
  /** Oldest first. */
  private readonly held = new Set<Place>();
  private readonly heldByAccount = new Map<string, number>();
  private readonly accountCaps = new Map<string, { most: number; until: number }>();
  private readonly slowDomains = new Map<string, { until: number }>();

  constructor(private readonly countNow: () => number) {}

  /** It can fall below the number that are held. */
  private get count(): number {
    return this.countNow();
  }

  get free(): number {
    return Math.max(this.count - this.held.size, 0);
  }

  of(accountId: string): number {
    return this.heldByAccount.get(accountId) ?? 0;
  }

  take({ accountId, to }: Parties, now: number): Place {
    const place: Place = { accountId, to, since: now, state: 'sending' };
    this.held.add(place);
    this.heldByAccount.set(accountId, this.of(accountId) + 1);
    return place;
  }

  release(place: Place): void {
    this.held.delete(place);
    const left = this.of(place.accountId) - 1;
    if (left === 0) this.heldByAccount.delete(place.accountId);
    else this.heldByAccount.set(place.accountId, left);
  }

  isCapped(accountId: string): boolean {
    return this.of(accountId) >= (this.accountCaps.get(accountId)?.most ?? Infinity);
  }

  endOldCaps(now: number): void {
    for (const caps of [this.accountCaps, this.slowDomains]) {
      for (const [key, { until }] of caps) if (until < now) caps.delete(key);
    }
  }

  /** A slow domain that has all the other places, and must not have the last one too. */
  domainKeptFromLast(accountId: string): string | undefined {
    if (this.free !== 1 || this.slowDomains.size === 0) return undefined;
    const held = [...this.held];
    // What one account does to a domain must not keep another's mail from it.
    if (this.heldByAccount.size === 1 && this.of(accountId) === 0) return undefined;
    return domainsOfAll(held).find((domain) => this.slowDomains.has(domain));
  }

  /** False when every other place is past its mark for the same account, or for the same domain. */
  mayMark(place: Place): boolean {
    if (this.free > 0 || this.count === 1) return true;
    const others: Place[] = [];
    for (const other of this.held) {
      if (other === place) continue;
      if (other.state !== 'marked') return true;
      others.push(other);
    }
    // With one account behind them all, it is that account that is slow, whatever the domain.
    if (others.every(({ accountId }) => accountId === others[0]?.accountId))
      return others[0]?.accountId !== place.accountId;
    return domainsOfAll([place, ...others]).length === 0;
  }

  /** Call when none is free. Takes places back from slow sends, for as many of these as have a claim. */
  takeBackFor(waiters: Iterable<Parties>, now: number): void {
    const held = [...this.held].filter(({ state }) => state !== 'taken_back');
    // The oldest send is left to finish, so that mail which is slow but honest does get through.
    const yielding = (places: Place[]) =>
      places.findLast(
        ({ state, since }, index) =>
          state === 'waiting_to_mark' ||
          (state === 'sending' && index > 0 && now - since > SLOW_MS),
      );
    const byAccount = groupBy(held, ({ accountId }) => accountId);
    const promised = new Map<string, number>();
    let monopolies = held.length >= this.count ? domainsOfAll(held) : [];
    if (!yielding(held)) return;

    for (const waiter of waiters) {
      const { accountId } = waiter;
      const has = (byAccount.get(accountId)?.length ?? 0) + (promised.get(accountId) ?? 0);
      const [richest] = [...byAccount.values()]
        .filter((places) => places.length >= has + 2 && yielding(places))
        .sort((a, b) => b.length - a.length);
      const domain = monopolies.find((domain) => !goesTo(waiter, domain));
      const place = richest
        ? yielding(richest)
        : domain && yielding(held.filter((place) => this.of(place.accountId) >= has));
      if (!place) continue;

      place.state = 'taken_back';
      const left = byAccount.get(place.accountId)?.filter((other) => other !== place) ?? [];
      byAccount.set(place.accountId, left);
      promised.set(accountId, (promised.get(accountId) ?? 0) + 1);
      monopolies = [];
      const until = now + CAP_MS;
      if (richest) this.accountCaps.set(place.accountId, { most: left.length, until });
      else this.slowDomains.set(domain as string, { until });
    }
  }
}

/** The domains that every one of these goes to. */
const domainsOfAll = (all: Parties[]) =>
  [...new Set(all[0]?.to.map(domainOf))].filter((domain) =>
    all.every((one) => goesTo(one, domain)),
  );

export const avoids = (domain: string) => (parties: Parties) => !goesTo(parties, domain);
