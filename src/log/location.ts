import { existsSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { SetupError } from "../core/errors.js";
import { isS3 } from "../core/is-s3.js";

export type LogFormat = "eval" | "json";

export const EXPORT_FORMATS = ["csv", "jsonl"] as const;

/** The full name of a log, or of a folder of logs. */
export function locate(path: string | URL, from = "."): string {
  const text = String(path);
  if (isS3(text)) return text.replace(/\/+$/, "");
  const scheme = /^(?!file:)([a-z][a-z\d+.-]+):\/\//i.exec(text)?.[1];
  if (scheme !== undefined)
    throw new SetupError(`Logs can be in a folder or at s3://, but not at ${scheme}://.`);
  return path instanceof URL || path.startsWith("file://") ? fileURLToPath(path) : resolve(from, path);
}

export function inFolder(folder: string, name: string): string {
  return isS3(folder) ? `${folder}/${name}` : join(folder, name);
}

/** Undefined if nothing is there. In S3 a folder is there if it holds something. */
export async function kindOf(location: string): Promise<"file" | "folder" | undefined> {
  if (isS3(location)) return (await import("./s3/objects.js")).kindInS3(location);
  const stats = statSync(location, { throwIfNoEntry: false });
  return stats && (stats.isDirectory() ? "folder" : "file");
}

/** The format that a name asks for. Readers go by a file's content instead. */
export function formatOf(location: string): LogFormat | undefined {
  return /\.(eval|json)$/i.exec(location)?.[1]?.toLowerCase() as LogFormat | undefined;
}

/** The file on this machine that holds the log at `location`. A link is followed, so that no write replaces it. */
export async function readableFile(location: string): Promise<string> {
  if (isS3(location)) return (await import("./s3/copies.js")).localCopy(location);
  return existsSync(location) ? realpathSync(location) : location;
}

/** Has `write` make the file on this machine that becomes the log at `location`. */
export async function writeFileAt<Result>(
  location: string,
  write: (file: string) => Promise<Result>,
): Promise<Result> {
  if (isS3(location)) return (await import("./s3/copies.js")).writeThrough(location, write);
  return write(await readableFile(location));
}
