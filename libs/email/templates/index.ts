export { adoptTemplate, lockAdoptedTemplate } from './adopt.js';
export { MAX_PLACEHOLDERS } from './content.js';
export { EmailTemplatesModule } from './email-templates.module.js';
export { EmailTemplates, type PublishedTemplate } from './email-templates.js';
export { fill, type Spend } from './fill.js';
export { parseTemplate } from './parsed-template.js';
export { parseText, type Placeholder } from './placeholders.js';
export { CreateEmailTemplateDto, UpdateEmailTemplateDto } from './template.dto.js';
export {
  DeletedEmailTemplate,
  EmailTemplateReference,
  EmailTemplateSummary,
  EmailTemplateView,
} from './views.js';
