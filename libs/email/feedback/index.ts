export { Feedback, type FeedbackOutcome } from './feedback.js';
export { FeedbackModule } from './feedback.module.js';
