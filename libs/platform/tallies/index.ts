export { PeriodicallySaved } from './periodically-saved.js';
export { Tallies, TalliesModule } from './tallies.js';
