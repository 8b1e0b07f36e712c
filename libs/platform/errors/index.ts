export {
  assertContentKept,
  invalid,
  messageOf,
  notFound,
  Refusal,
  unavailable,
} from './refusal.js';
