import { LRUCache } from 'lru-cache';

/**
 * Shares one `load` among all who ask for a key. Its time runs from the question, not the answer, so
 * nothing older than `ttl` is ever given. A failure is not kept.
 */
export function remembered<Value>(load: (key: string) => Promise<Value>, ttl?: number) {
  const answers = new LRUCache<string, Promise<Value>>({ max: 10_000, ttl });
  return (key: string): Promise<Value> => {
    let answer = answers.get(key);
    if (!answer) {
      answer = load(key);
      answers.set(key, answer);
      answer.catch(() => answers.delete(key));
    }
    return answer;
  };
}
