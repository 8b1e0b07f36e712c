export { adoptSuppressions, countSuppressed } from './sql/adopt-suppressions.js';
export { hasSuppressions } from './sql/find-suppressed.js';
export { AddSuppressionDto, AddSuppressionsDto, RemoveSuppressionsDto } from './suppression.dto.js';
export { SuppressionsModule } from './suppressions.module.js';
export { suppressionKeyOf, Suppressions, type CausedSuppression } from './suppressions.js';
export {
  AddedSuppressions,
  DeletedSuppression,
  DeletedSuppressions,
  SuppressionReference,
  SuppressionSummary,
  SuppressionView,
} from './views.js';
