import { EMAIL_CHANNEL } from '#email/messages';
import { PRINT_CHANNEL } from '#paper/letters';
import { WEBHOOK_CHANNEL } from '#webhooks';

/** Every channel that an installation has, in the order that operators see them. */
export const CHANNELS = [EMAIL_CHANNEL, PRINT_CHANNEL, WEBHOOK_CHANNEL] as const;
