export {
  ECHOED_ID_KEY,
  REPORTING_PROVIDERS,
  type Bounce,
  type References,
  type Report,
  type ReportingProvider,
  type ReportKind,
} from './report.js';
