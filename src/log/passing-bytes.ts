const SHARED_SIZE = 1 << 22;

let shared: Buffer | undefined;

/** A text's UTF-8, in memory that the next call uses again. */
export function passingBytes(text: string): Buffer {
  // A character takes up to three bytes.
  if (text.length * 3 > SHARED_SIZE) return Buffer.from(text);
  shared ??= Buffer.allocUnsafeSlow(SHARED_SIZE);
  return shared.subarray(0, shared.write(text));
}
