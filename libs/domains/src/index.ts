export { CreateDomainDto, UpdateDomainDto } from './domain.dto.js';
export { Domains } from './domains.js';
export { DomainsModule } from './domains.module.js';
export { Senders, type Standing } from './senders.js';
export { Verifier } from './verifier.js';
