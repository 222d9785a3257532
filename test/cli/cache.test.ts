import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readCacheFile, writeCacheFile } from "../../src/cli/cache-file.js";
import { stringifyLogJson } from "../../src/core/json.js";
import { textOutput } from "../../src/core/model.js";
import { openDatabase } from "../../src/core/sqlite.js";
import { digest } from "../../src/models/calls/cache-key.js";
import { cachePath, CacheStore, DAY } from "../../src/models/calls/cache-store.js";
import { twoWorkers } from "../models/calls/support.js";
import { jsonl, project, scratch } from "../support/project.js";
import { chatServer } from "../support/servers.js";
import { assay, assayJson } from "./support.js";

function entry(name, model = "openai/a", age = 0, text = name) {
  const created = Date.now() - age * DAY;
  const reply = stringifyLogJson({ output: textOutput(model, text) });
  return { key: `${digest(name)}-1`, model, created, expires: created + 7 * DAY, reply };
}

function stocked(entries = [entry("new"), entry("week", "openai/a", 8), entry("days", "openai/b", 3)]) {
  const app = project({});
  const store = new CacheStore(app.root);
  store.merge(entries);
  store.close();
  return app;
}

test("an export lets another checkout run with no key", async () => {
  const { env, requests } = await chatServer();
  const [origin, fork] = [twoWorkers(2), twoWorkers(2)];
  await origin.evals([], { ...env, ASSAY_CACHE: "on" });
  expect(await assayJson(origin, "cache export out/replies.jsonl")).toEqual({ exported: 4 });
  fork.write("replies.jsonl", origin.read("out/replies.jsonl"));
  expect(await assayJson(fork, "cache import replies.jsonl")).toEqual({ imported: 4, present: 0 });
  expect(await assayJson(fork, "cache import replies.jsonl")).toEqual({ imported: 0, present: 4 });
  const { exitCode, output } = await fork.evals([], {
    OPENAI_BASE_URL: env.OPENAI_BASE_URL,
    ASSAY_CACHE: "only",
  });
  expect(exitCode, output).toBe(0);
  expect(requests).toHaveLength(4);
});

test("list and size count, and prune and clear delete what they say", async () => {
  const app = stocked();
  expect((await assay(app, "cache list")).stdout).toMatch(/^openai\/a +2 +1 +\d+ B +\d{4}-\d\d-\d\d$/m);
  expect(await assayJson(app, "cache size")).toMatchObject({ entries: 3, path: cachePath(app.root) });
  expect(await assayJson(app, "cache prune")).toEqual({ removed: 1 });
  expect(await assayJson(app, "cache prune --older-than 2 --model openai/a")).toEqual({ removed: 0 });
  expect(await assayJson(app, "cache clear --model openai/a")).toEqual({ removed: 1 });
  expect(await assayJson(app, "cache list")).toMatchObject([{ model: "openai/b", entries: 1, expired: 0 }]);
  expect(await assayJson(app, "cache prune --older-than 2")).toEqual({ removed: 1 });
});

test("with no cache, nothing is made and no earlier export is overwritten", async () => {
  const app = project({ "old.jsonl": "kept" });
  expect(await assayJson(app, "cache list")).toEqual([]);
  expect(await assayJson(app, "cache export old.jsonl")).toEqual({
    error: "There are no cached replies to export.",
  });
  expect(app.read("old.jsonl")).toBe("kept");
  expect(existsSync(join(app.root, ".assay"))).toBe(false);
});

test("a cache of another version is refused, and clear removes it", async () => {
  const app = stocked();
  const database = openDatabase(cachePath(app.root));
  database.exec("PRAGMA user_version = 99");
  database.close();
  expect(await assay(app, "cache list")).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("another version"),
  });
  expect((await assay(app, "cache clear")).exitCode).toBe(0);
  expect(readdirSync(join(app.root, ".assay/cache"))).toEqual([]);
});

test.for([
  ["--help", 0, "cache"],
  ["cache lsit", 2, "Did you mean list?"],
  ["cache clear openai/a", 2, "too many arguments"],
  ["cache prune --older-than 1w", 2, "Expected a number of days"],
  ["cache clear --model opnai/a", 1, 'Did you mean "openai/a"?'],
  ["cache list --root nowhere", 1, "there is no folder nowhere"],
] as const)("assay %s exits with %i", async ([line, code, message]) => {
  const { exitCode, output } = await assay(stocked(), line);
  expect(output).toContain(message);
  expect(exitCode).toBe(code);
});

test("an import keeps the newer reply", () => {
  const store = new CacheStore(stocked([entry("x", "m/m", 1, "kept")]).root);
  expect(store.merge([entry("x", "m/m", 2, "older")])).toBe(0);
  expect(store.merge([entry("x", "m/m", 0, "newer")])).toBe(1);
  expect(store.get(entry("x").key, 0)).toContain("newer");
});

test.for([
  ["", "holds no replies"],
  [jsonl([{ input: "a dataset" }]), 'x.jsonl:1: "version": expected 1'],
  [
    jsonl([
      { version: 1, ...entry("a") },
      { version: 1, ...entry("b"), reply: "{}" },
    ]),
    'x.jsonl:2: "reply"',
  ],
  [jsonl([{ version: 1, ...entry("a") }]).slice(0, -9), "x.jsonl:1: invalid JSON"],
])("a bad file is refused: %#", async ([text, message]) => {
  await expect(readCacheFile(join(project({ "x.jsonl": text! }).root, "x.jsonl"))).rejects.toThrow(message);
});

test("any reply survives export and import", async () => {
  const path = join(scratch(), "x.jsonl");
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: "binary" }), async (text) => {
      const entries = [entry("a", "m/m", 0, `${text}\u2028\r\n`)];
      writeCacheFile(path, entries);
      expect(await readCacheFile(path)).toMatchObject(entries);
    }),
    { seed: 1, numRuns: 50 },
  );
});
