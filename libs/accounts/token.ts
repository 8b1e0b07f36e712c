import { hash, randomBytes } from 'node:crypto';

export const newToken = () => `so_${randomBytes(24).toString('base64url')}`;

/** A token is 192 random bits, so a slow or salted hash would add nothing. */
export const hashToken = (token: string) => hash('sha256', token, 'hex');
