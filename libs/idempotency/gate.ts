import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Grouper } from '#platform/concurrency';
import { RedisLink } from '#platform/redis';

/**
 * `entered`: go ahead. `held`: another request is at work on this key. `used`: Postgres probably has
 * it, so look there first. `skipped`: Redis gave no answer, so go ahead and let Postgres decide.
 */
export type GateState = 'entered' | 'held' | 'used' | 'skipped';

type Step = [name: string, owner: string, action: 'enter' | 'used' | 'free'];

// Short, so that a process killed while holding the gate delays its retry only briefly.
const HOLD_MS = 2000;
const USED_MS = 60_000;

const STEPS = `
  local states = {}
  for i, name in ipairs(KEYS) do
    local owner, action = ARGV[2 * i - 1], ARGV[2 * i]
    states[i] = 'entered'
    if action == 'enter' then
      if not redis.call('SET', name, owner, 'NX', 'PX', ${HOLD_MS}) then
        local holder = redis.call('GET', name)
        if holder ~= owner then states[i] = holder == 'used' and 'used' or 'held' end
      end
    elseif action == 'used' then
      redis.call('SET', name, 'used', 'PX', ${USED_MS})
    elseif redis.call('GET', name) == owner then
      redis.call('DEL', name)
    end
  end
  return states`;

/**
 * The SET NX gate lets duplicates wait without holding a database connection. It is advisory and
 * holds no outcome: with Redis down, frozen or wiped, every answer is the same.
 */
@Injectable()
export class Gate {
  private readonly steps = new Grouper((steps: Step[]) => this.run(steps));

  /** A retry often returns to the process that took the first request, which need not ask Redis. */
  private readonly usedHere = new LRUCache<string, true>({ max: 20_000 });

  constructor(private readonly redis: RedisLink) {}

  enter(name: string, owner: string): GateState | Promise<GateState> {
    return this.usedHere.has(name) ? 'used' : this.steps.add([name, owner, 'enter']);
  }

  leave(name: string, owner: string, keyUsed: boolean): void {
    if (keyUsed) this.usedHere.set(name, true);
    void this.steps.add([name, owner, keyUsed ? 'used' : 'free']);
  }

  private async run(steps: Step[]): Promise<GateState[]> {
    const names = steps.map(([name]) => `sendonce:gate:${name}`);
    const values = steps.flatMap(([, owner, action]) => [owner, action]);
    const states = await this.redis.attempt((client) =>
      client.eval(STEPS, names.length, ...names, ...values),
    );
    return (states as GateState[] | undefined) ?? steps.map(() => 'skipped');
  }
}
