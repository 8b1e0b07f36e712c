export { freePort } from '../../dist/apps/cli/src/launcher/index.js';
export { BIN, cli, launch, ROOT, run } from './app.js';
export { Client } from './client.js';
export { familyOf, signalAll, stillRunning } from './controlled.js';
export { startProxy } from './proxy.js';
export { startSmtpSink } from './smtp-sink.js';
export { startStack, tempFolder } from './stack.js';
export { until } from './until.js';
export { paste, runStart } from './started.js';
