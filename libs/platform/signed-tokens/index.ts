export { expiringToken, idIn, idToken, isIdToken, isUnexpiredToken } from './signed-tokens.js';
