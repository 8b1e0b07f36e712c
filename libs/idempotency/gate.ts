import { Injectable } from '@nestjs/common';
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
const REMEMBERED_KEYS = 20_000;

// The steps travel as one value each way: the client takes longer over each argument than Redis over a step.
const STEPS = `
  local states = {}
  for i, step in ipairs(cjson.decode(ARGV[1])) do
    local name, owner, action = 'sendonce:gate:' .. step[1], step[2], step[3]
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
  return table.concat(states, ' ')`;

/**
 * The SET NX gate lets duplicates wait without holding a database connection. It is advisory and
 * holds no outcome: with Redis down, frozen or wiped, every answer is the same.
 */
@Injectable()
export class Gate {
  private readonly steps = new Grouper((steps: Step[]) => this.run(steps));

  /** A retry often returns to the process that took the first request, which need not ask Redis. */
  private usedHere = new Set<string>();
  private usedHereBefore = new Set<string>();

  constructor(private readonly redis: RedisLink) {}

  enter(name: string, owner: string): GateState | Promise<GateState> {
    const isUsed = this.usedHere.has(name) || this.usedHereBefore.has(name);
    return isUsed ? 'used' : this.steps.add([name, owner, 'enter']);
  }

  leave(name: string, owner: string, keyUsed: boolean): void {
    // Forgetting half at once costs far less than an LRU cache's upkeep.
    if (keyUsed && this.usedHere.add(name).size > REMEMBERED_KEYS / 2)
      [this.usedHereBefore, this.usedHere] = [this.usedHere, new Set()];
    void this.steps.add([name, owner, keyUsed ? 'used' : 'free']);
  }

  private async run(steps: Step[]): Promise<GateState[]> {
    const states = await this.redis.attempt((client) =>
      client.eval(STEPS, 0, JSON.stringify(steps)),
    );
    return typeof states === 'string'
      ? (states.split(' ') as GateState[])
      : steps.map(() => 'skipped');
  }
}
