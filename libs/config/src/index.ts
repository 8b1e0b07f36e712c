export { ConfigModule } from './config.module.js';
export { required } from './readers.js';
export { Settings } from './settings.js';
