export { EmailTemplatesModule } from './email-templates.module.js';
export { EmailTemplates, type PublishedTemplate } from './email-templates.js';
export { fill } from './fill.js';
export { CreateEmailTemplateDto, UpdateEmailTemplateDto } from './template.dto.js';
export {
  DeletedEmailTemplate,
  EmailTemplateReference,
  EmailTemplateSummary,
  EmailTemplateView,
} from './views.js';
