/** Why one letter, template or file cannot print. Any other error means that the press is broken. */
export class Unprintable extends Error {}

export const lineAt = (text: string, offset: number) => text.slice(0, offset).split('\n').length;
