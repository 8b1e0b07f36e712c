declare module '@sealsystems/ipp' {
  const codec: { serialize(message: object): Buffer; parse(bytes: Buffer): unknown };
  export default codec;
}
