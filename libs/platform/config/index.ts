export { ConfigModule } from './config.module.js';
export { isLoopback } from './loopback.js';
export { required } from './readers.js';
export { Settings } from './settings.js';
