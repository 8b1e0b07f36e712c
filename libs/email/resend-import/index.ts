export { importFromResend } from './import-from-resend.js';
export type { Remark, Report } from './report.js';
export { ResendApi } from './resend-api.js';
