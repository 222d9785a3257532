import { rmSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseLogJson, stringifyLogJson } from "../../src/core/json.js";
import { compareLogs, readEvalLogHeader, readEvalLogSamples, scorer } from "../../src/entries/core.js";
import "../../src/entries/matchers.js";
import { InputFile } from "../../src/log/input-file.js";
import { ZipReader } from "../../src/log/zip-reader.js";
import { ZipWriter } from "../../src/log/zip-writer.js";
import { runTask } from "../support/evaluate.js";
import { inInspect, recomputedByInspect } from "../support/inspect.js";
import { needs } from "../support/needs.js";
import { scratch } from "../support/project.js";

test("log JSON keeps NaN and the infinities apart from the same letters in text", async () => {
  const tricky = fc.oneof(
    fc.constantFrom(NaN, Infinity, -Infinity, "NaN", '"NaN"', "\\", '\\"NaN', "-Infinity", null),
    fc.string({ unit: "binary" }),
    fc.integer(),
  );
  const values = fc.array(
    fc.oneof(tricky, fc.dictionary(fc.constantFrom("a", "NaN", '"'), tricky, { noNullPrototype: true })),
  );
  await fc.assert(
    fc.property(values, (value) => {
      expect(parseLogJson(stringifyLogJson(value))).toEqual(value);
    }),
    { seed: 1, numRuns: 500 },
  );
});

const ODD_IDS = ["a/b", "../up", "naïve 🐦", "x_epoch_2", "C:\\dir", 10, 9];
const oddLog = () =>
  runTask({
    name: "odd/name: 1",
    dataset: ODD_IDS.map((id) => ({ id, input: `NaN ${id} attachment://x`, target: ["a", "b"] })),
    solver: ({ sampleId }) => (sampleId === 9 ? Promise.reject(new Error("down")) : "half a pair \ud83d"),
    scorer: scorer("s", ({ sampleId }) => ({ value: sampleId === 10 ? NaN : 1 })),
    failOnError: false,
    maxUnscored: 1,
  });

describe("our own logs", () => {
  test("read back whole, by header, and as a stream", async () => {
    const log = await oddLog();
    expect(log.samples.map(({ id }) => id)).toEqual([
      "../up",
      9,
      10,
      "C:\\dir",
      "a/b",
      "naïve 🐦",
      "x_epoch_2",
    ]);
    expect(log.samples[2]).toMatchObject({ input: "NaN 10 attachment://x", scores: { s: { value: NaN } } });
    const { samples, reductions: _reductions, location, ...header } = log;
    expect(await readEvalLogHeader(location)).toEqual(header);
    const streamed: unknown[] = [];
    for await (const sample of readEvalLogSamples(location)) streamed.push(sample);
    expect(streamed).toEqual(samples);
  });

  test("a large run's samples are read only when they are used", async () => {
    const dataset = Array.from({ length: 10 }, () => ({ input: "q" }));
    const big = () => runTask({ dataset, solver: () => "x".repeat(2e6), scorer: () => ({ value: 1 }) });
    expect((await big()).samples.map(({ output }) => output.completion.length)).toEqual(Array(10).fill(2e6));
    const log = await big();
    // Neither of these may leave the samples in memory.
    expect(log).toMeetThresholds({ accuracy: { min: 1 } });
    expect(compareLogs(log, log)).toMatchObject([{ n: 10, difference: 0 }]);
    rmSync(log.location);
    expect(log.results?.completed_samples).toBe(10);
    expect(() => log.samples).toThrow("no such file");
  });

  describe("in Inspect", () => {
    needs("inspect");

    test("odd ids, errors and unscored samples read and recompute alike", async () => {
      const metrics = { s: { accuracy: 1, stderr: 0 } };
      expect(await recomputedByInspect([(await oddLog()).location])).toMatchObject([
        { samples: 7, summaries: 7, logged: metrics, recomputed: metrics },
      ]);
    });

    test("every field that the viewer's schema requires is there", async () => {
      const missing = await inInspect(
        `
import inspect_ai, jsonschema, pathlib, zipfile
schema = json.loads((pathlib.Path(inspect_ai.__file__).parent / "_view/inspect-openapi.json").read_text())
archive = zipfile.ZipFile(given)
def problems(kind, value):
    root = {"$ref": "#/components/schemas/" + kind, "components": schema["components"]}
    return [f"{kind} {e.json_path}: {e.message[:200]}" for e in jsonschema.Draft202012Validator(root).iter_errors(value)]
result = problems("EvalLog", json.loads(archive.read("header.json")))
for name in archive.namelist():
    if name.startswith("samples/"): result += problems("EvalSample", json.loads(archive.read(name)))
for summary in json.loads(archive.read("summaries.json")): result += problems("EvalSampleSummary", summary)
`,
        (await runTask({ dataset: [{ input: "q" }], model: "mock/echo", scorer: () => ({ value: 1 }) }))
          .location,
      );
      expect(missing).toEqual([]);
    });

    test("an archive of more than 65,535 members, one of them in pieces, opens in Python and here", async () => {
      const path = join(scratch(), "big.eval");
      const zip = new ZipWriter(path);
      for (let index = 0; index < 66_000; index++) zip.add(`m${index}`, String(index));
      zip.addPieces("long", ["é".repeat(2e6), "b".repeat(2e6), "c"]);
      zip.finish();
      const script = `import zipfile\nz = zipfile.ZipFile(given)\nresult = [zipfile._EndRecData(z.fp)[zipfile._ECD_ENTRIES_TOTAL], z.read("m65999").decode(), len(z.read("long").decode())]`;
      expect(await inInspect(script, path)).toEqual([66_001, "65999", 4_000_001]);
      const file = new InputFile(path);
      const reader = new ZipReader(file);
      expect([[...reader.entries.names()].length, String(reader.read("long")).length]).toEqual([
        66_001, 4_000_001,
      ]);
      file.close();
    });
  });
});
