import type { FileMetaData } from "hyparquet";
import { errorMessage, SetupError } from "../core/errors.js";
import { isRecord } from "../core/json.js";
import { checkRecordCount, type FileRecord } from "./records.js";

/** A file can be a thousandth of the size of what it holds. */
const MAX_UNPACKED_BYTES = 1_000_000_000;

const DAY = 86_400_000;

export async function parseParquetRecords(bytes: Uint8Array, name: string): Promise<FileRecord[]> {
  const [{ parquetMetadata, parquetReadObjects, parquetSchema }, { compressors }] = await Promise.all([
    import("hyparquet"),
    import("hyparquet-compressors"),
  ]);
  const file = new Uint8Array(bytes).buffer;
  try {
    const metadata = parquetMetadata(file);
    checkSize(metadata, name);
    // The library rounds decimals to doubles. Without their annotation it hands over the digits.
    const scales = new Map<string, number>();
    for (const { element } of parquetSchema(metadata).children) {
      if (element.converted_type !== "DECIMAL") continue;
      scales.set(element.name, element.scale ?? 0);
      element.converted_type = element.logical_type = undefined;
    }
    const parsers = { dateFromDays: (days: number) => new Date(days * DAY).toISOString().replace(/T.*/, "") };
    // `utf8` would turn columns of raw bytes, such as images, into broken text.
    const rows = await parquetReadObjects({ file, metadata, compressors, parsers, utf8: false });
    return rows.map((row, index) => toRecord(row, scales, `${name}, row ${index + 1}`));
  } catch (error) {
    if (error instanceof SetupError) throw error;
    throw new SetupError(
      `${name}: this is not a whole Parquet file that can be read (${errorMessage(error)}).`,
    );
  }
}

function checkSize({ num_rows, row_groups }: FileMetaData, name: string): void {
  checkRecordCount(Number(num_rows), name);
  if (row_groups.reduce((sum, group) => sum + Number(group.total_byte_size), 0) > MAX_UNPACKED_BYTES) {
    throw new SetupError(`${name}: the file unpacks to more than 1 GB. Split it.`);
  }
}

function toRecord(row: Record<string, unknown>, scales: Map<string, number>, origin: string): FileRecord {
  const record = toPlain(row) as Record<string, unknown>;
  if (scales.size === 0) return { record, origin };
  const written = { ...record };
  for (const [column, scale] of scales) {
    const stored = row[column] as Uint8Array | bigint | number | null | undefined;
    if (stored === null || stored === undefined) continue;
    const digits =
      stored instanceof Uint8Array
        ? BigInt.asIntN(stored.length * 8, BigInt(`0x0${Buffer.from(stored).toString("hex")}`))
        : BigInt(stored);
    const padded = String(digits < 0n ? -digits : digits).padStart(scale + 1, "0");
    const text = scale === 0 ? padded : `${padded.slice(0, -scale)}.${padded.slice(-scale)}`;
    written[column] = digits < 0n ? `-${text}` : text;
    record[column] = scale === 0 ? toPlain(digits) : Number(written[column]);
  }
  return { record, written, origin };
}

/** The values that the same table would have as JSON. Bytes stay bytes. */
function toPlain(value: unknown): unknown {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return value.map(toPlain);
  if (!isRecord(value) || value instanceof Uint8Array) return value ?? null;
  const plain = { ...value };
  for (const key of Object.keys(plain)) if (typeof plain[key] !== "string") plain[key] = toPlain(plain[key]);
  return plain;
}
