import { randomBytes } from "node:crypto";
import { flatText } from "./flat-text.js";

/** A random id that is safe in a file name. */
export function newId(): string {
  return randomBytes(32).toString("base64").replace(/\W/g, "").slice(0, 22);
}

/** Up to 12 characters, `+` gives text that lies whole in memory. See `flatText`. */
const PREFIX = newId().slice(0, 7);
const LONG_PREFIX = newId().slice(0, 7);
let count = 0;

/** An id that is unique in its log, which holds dozens for each sample. Random ones would not compress. */
export function nextId(): string {
  return PREFIX + (count++).toString(36);
}

/** An id for a sample, which is unique among all logs. */
export function nextSampleId(): string {
  return flatText(LONG_PREFIX, nextId());
}
