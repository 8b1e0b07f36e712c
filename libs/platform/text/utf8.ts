const MAX_BYTES_PER_CHARACTER = 3;
const room = Buffer.allocUnsafeSlow(384 * 1024);

/**
 * The text's UTF-8, which holds only until the next call. `Buffer.from` takes over twice as long for text
 * beyond ASCII, as it goes through it once to count the bytes.
 */
export const borrowUtf8 = (text: string): Buffer =>
  text.length * MAX_BYTES_PER_CHARACTER > room.length
    ? Buffer.from(text)
    : room.subarray(0, room.write(text));
