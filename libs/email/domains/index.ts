export { adoptDomain, findAdoptedDomain, findDomainId } from './adopt.js';
export { CreateDomainDto, UpdateDomainDto } from './domain.dto.js';
export { DomainsModule } from './domains.module.js';
export { Domains } from './domains.js';
export { Senders, type SenderPermission } from './senders.js';
export { Verifier } from './verifier.js';
export {
  DeletedDomain,
  DomainReference,
  DomainSummary,
  DomainVerification,
  DomainView,
} from './views.js';
