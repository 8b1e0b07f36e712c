export { entityReader, findInWindow, type ListWindow } from './keyset.js';
export { pageOf, PageQuery, type Page } from './page.js';
export { resendList, type ListQuery, type ResendList, WHOLE_LIST } from './resend-list.js';
export { scanIds } from './scan-ids.js';
