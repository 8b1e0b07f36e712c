export { RECONNECT_MS, RedisLink, RedisModule } from './redis-link.js';
