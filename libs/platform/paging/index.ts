export { listEntities } from './list-entities.js';
export { pageOf, PageQuery, type Page } from './page.js';
export { resendList, type ListQuery, type ListWindow } from './resend-list.js';
