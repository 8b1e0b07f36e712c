import { LRUCache } from 'lru-cache';
import { Arrivals } from './arrivals.js';
import { Door, type Visit } from './door.js';

const NEWCOMERS = 'new addresses';
const STRANGERS = 'addresses that never log in';

interface Host {
  door: string;
  arrivals: Arrivals;
}

/**
 * Nobody knows whose a connection is until it has logged in, so it is taken to be the account's that its
 * address last logged in as. With a door for each address, one account's thousand hosts would get a thousand turns.
 */
export class Doors {
  private readonly hosts = new LRUCache<string, Host>({
    max: 20_000,
    memoMethod: () => ({ door: NEWCOMERS, arrivals: new Arrivals() }),
  });
  private readonly byName = new LRUCache<string, Door>({
    max: 1000,
    memoMethod: (name) => new Door(name),
  });

  enter(address: string): Visit {
    const { door, arrivals } = this.hosts.memo(address);
    return this.byName.memo(door).enter(arrivals.addAndIsBurst());
  }

  noteLogin(address: string, lane: string): void {
    this.hosts.memo(address).door = lane;
  }

  noteLeftWithoutLogin(address: string): void {
    const host = this.hosts.memo(address);
    if (host.door === NEWCOMERS) host.door = STRANGERS;
  }
}
