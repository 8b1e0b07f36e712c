export { AccountKeys } from './account-keys.js';
export { CreateApiKeyDto, RenameApiKeyDto } from './api-key.dto.js';
export { ApiKeyReference, ApiKeySummary, CreatedApiKey, DeletedApiKey } from './views.js';
