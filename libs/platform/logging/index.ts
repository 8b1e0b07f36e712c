export { log } from './log.js';
export { nestLogger } from './nest-logger.js';
