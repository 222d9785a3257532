import { isRecord } from "../core/json.js";

/** Every record asks about the same few names. */
const plainNames = new Map<string, string>();

/** The form in which two spellings of a field's name are equal. */
export function plainName(name: string): string {
  const known = plainNames.get(name);
  if (known !== undefined) return known;
  const plain = name.toLowerCase().normalize().replace(/\s+/g, " ").trim();
  if (plainNames.size < 10_000) plainNames.set(name, plain);
  return plain;
}

/** The key that `name` stands for: itself, or else the only one that differs from it just in case and spaces. */
export function findKey(record: object, name: string): string | undefined {
  if (Object.hasOwn(record, name)) return name;
  const wanted = plainName(name);
  let key: string | undefined;
  for (const candidate of Object.keys(record)) {
    if (plainName(candidate) !== wanted) continue;
    if (key !== undefined)
      throw new Error(`"${name}" could mean "${key}" or "${candidate}". Spell it as one of them.`);
    key = candidate;
  }
  return key;
}

export function readField(record: object, name: string): unknown {
  const key = findKey(record, name);
  return key === undefined ? undefined : (record as Record<string, unknown>)[key];
}

/**
 * Lets the user's own code find a record's fields as `findKey` does, one record at a time. A proxy of the record itself
 * could end up inside a sample, which could then not be cloned.
 */
export class LooseNames {
  /** The names that found nothing. */
  readonly missed = new Set<string>();
  #record: object = {};
  /** Shared, since a new prototype for each record would double the time to read a file. */
  readonly #fallback = new Proxy(
    {},
    {
      has: (base, name) => (isLoose(name) ? findKey(this.#record, name) !== undefined : name in base),
      get: (base, name, receiver) => {
        if (!isLoose(name)) return Reflect.get(base, name, receiver);
        // A copy of a record, such as lodash makes, keeps this prototype and must not see another record's fields.
        const value = readField(receiver, name);
        if (value === undefined) this.missed.add(name);
        return value;
      },
    },
  );

  async during<Result>(record: unknown, use: () => Result): Promise<Awaited<Result>> {
    if (!isRecord(record) || Object.getPrototypeOf(record) !== Object.prototype) return await use();
    this.#record = record;
    Reflect.setPrototypeOf(record, this.#fallback);
    try {
      return await use();
    } finally {
      Reflect.setPrototypeOf(record, Object.prototype);
      this.#record = {};
    }
  }
}

function isLoose(name: string | symbol): name is string {
  return typeof name === "string" && !(name in Object.prototype) && name !== "then";
}
