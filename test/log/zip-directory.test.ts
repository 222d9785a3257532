import * as fc from "fast-check";
import { expect, test } from "vitest";
import { InputFile } from "../../src/log/input-file.js";
import { ZipReader } from "../../src/log/zip-reader.js";
import { fileWith, zipOf } from "./support.js";

function reading(zip, read) {
  const file = new InputFile(fileWith("any.zip", zip));
  try {
    return read(new ZipReader(file));
  } finally {
    file.close();
  }
}

test("members are found among names that hold theirs, and keep their bytes while others are read", async () => {
  const name = fc.string({ unit: fc.constantFrom("a", "é", "PK"), minLength: 1, maxLength: 3 });
  const members = fc.dictionary(name, fc.nat(20_000), { noNullPrototype: true });
  const asked = fc.array(name, { maxLength: 20, size: "max" });
  await fc.assert(
    fc.property(members, asked, fc.constantFrom(0, 1), (lengths, names, level) => {
      const texts = Object.fromEntries(
        Object.entries(lengths).map(([key, length]) => [key, key.repeat(length)]),
      );
      const found = reading(zipOf(texts, { level }), (zip) => names.map((one) => zip.read(one)));
      expect(found.map((bytes) => bytes?.toString())).toEqual(names.map((one) => texts[one]));
    }),
    { seed: 1, numRuns: 150 },
  );
});

test("where a name repeats, the last member wins, before the names are indexed and after", () => {
  const zip = zipOf({ "name-1": "first", "name-2": "last" })
    .toString("latin1")
    .replaceAll("name-2", "name-1");
  const found = reading(Buffer.from(zip, "latin1"), (reader) => [
    String(reader.read("name-1")),
    [...reader.entries.names()],
    String(reader.read("name-1")),
  ]);
  expect(found).toEqual(["last", ["name-1"], "last"]);
});
