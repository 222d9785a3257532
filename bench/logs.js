// Times writing, reading and changing a large log, each in a fresh process, with its peak memory.
// Usage: npm run build && node bench/logs.js [--samples N] [--kilobytes N] [--only STEP,STEP]
// The default is a log of 1 GB.
import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { describe, inNode, timeCall } from "./runner/calls.js";
import { installOurs } from "./runner/contenders.js";
import { longReplies, runInto } from "./runner/long-replies.js";
import { checked, configFile, withFolder } from "./runner/project.js";

const { values } = parseArgs({
  options: {
    samples: { type: "string", default: "10000" },
    kilobytes: { type: "string", default: "100" },
    only: { type: "string" },
  },
});
const count = Number(values.samples);
const TASK = longReplies(count, values.kilobytes);
const SETUP = `${TASK}
const path = "log.eval";
const countOf = async (items) => { let n = 0; for await (const _ of items) n++; return n; };
const rescored = (sample) => ({ ...sample, scores: { ...sample.scores, length: { value: 1, history: [] } } });`;

// Each step gives the count of samples that it saw, or true.
const STEPS = {
  evaluate: runInto("log.eval"),
  write: `const log = await assay.openEvalLog(path);
    await assay.writeEvalLog("copy.eval", { ...log.header, samples: log.samples() }); return true`,
  list: `const logs = await assay.listEvalLogs(".");
    for (const { location } of logs) await assay.readEvalLogHeader(location); return logs.length > 0`,
  summaries: `return (await assay.readEvalLogSampleSummaries(path)).length`,
  stream: `return countOf(assay.readEvalLogSamples(path))`,
  "change-one": `await assay.changeEvalLog(path, async (log, edit) => edit.setSample(rescored(await log.storedSample(1))),
    { output: "copy.eval" }); return true`,
  "change-all": `await assay.changeEvalLog(path, async (log, edit) => {
    for await (const sample of log.storedSamples()) edit.setSample(rescored(sample)); }, { output: "copy.eval" }); return true`,
  export: `return assay.exportSamples(path, "rows.csv")`,
  convert: `await assay.convertEvalLog(path, "log.json"); return true`,
  "json-header": `return (await assay.readEvalLogHeader("log.json")).results.total_samples`,
  "json-stream": `return countOf(assay.readEvalLogSamples("log.json"))`,
};

// The same task as an eval file. Vitest's main process writes the log, and a worker runs the samples.
const notePeak = (who) =>
  `console.log("peak of ${who} " + Math.round(process.resourceUsage().maxRSS / 1000) + " MB")`;
const files = {
  "vitest.config.js": `${configFile()} process.on("exit", () => ${notePeak("the main process")});`,
  "big.eval.js": `import { afterAll } from "vitest"; import * as assay from "vitest-assay"; ${TASK}
    assay.describeEval("bench", task()); afterAll(() => ${notePeak("the worker")});`,
};

installOurs();
console.log(`${count} samples, Node ${process.versions.node}, ${availableParallelism()} cores`);
const isWanted = (step) => values.only?.split(",").includes(step) ?? true;
if (isWanted("vitest")) {
  const { wall, output } = await withFolder({ files }, ({ run }) => checked(run()));
  console.log(`vitest: ${wall.toFixed(2)} s, ${[...new Set(output.match(/peak of .*MB/g))].join(", ")}`);
}
await withFolder({}, async (project) => {
  const megabytes = (name) => `${Math.round(statSync(join(project.cwd, name)).size / 1e6)} MB`;
  const wanted = Object.keys(STEPS).filter(isWanted);
  // It makes the log that the others read.
  if (wanted.length > 0 && wanted[0] !== "evaluate") wanted.unshift("evaluate");
  for (const step of wanted) {
    const measured = await timeCall(project, inNode(STEPS[step], SETUP));
    if (![true, count].includes(measured.result)) throw new Error(`${step} saw ${measured.result} samples.`);
    console.log(`${step}: ${describe(measured)}`);
    if (step === "convert")
      console.log(`The log takes ${megabytes("log.eval")}, and ${megabytes("log.json")} as JSON.`);
  }
});
