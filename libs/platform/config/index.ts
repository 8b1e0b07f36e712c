export { ConfigModule } from './config.module.js';
export { isLoopback } from './loopback.js';
export { required, Settings } from './settings.js';
