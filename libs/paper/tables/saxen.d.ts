declare module 'saxen' {
  type Decode = (text: string) => string;

  export class Parser {
    on(
      event: 'openTag',
      handle: (name: string, attributes: () => Record<string, string>) => void,
    ): this;
    on(event: 'closeTag' | 'cdata', handle: (value: string) => void): this;
    on(event: 'text', handle: (value: string, decode: Decode) => void): this;
    write(xml: string): this;
    end(): void;
  }

  export const decode: Decode;
}
