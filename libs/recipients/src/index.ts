export { addressLines } from './address/address-lines.js';
export { AddressDto, readAddress } from './address/address.dto.js';
export { DEDUPE_MODES, keysOf, type Dedupe, type Keys } from './address/keys.js';
export { addressOf, type PostalAddress, type Recipient } from './address/postal-address.js';
