// Times a run, a resume that reuses all of it, and an eval set with nothing left to do, each with its peak memory.
// Usage: npm run build && node bench/resume.js [--samples N] [--reply CHARACTERS]
import { parseArgs } from "node:util";
import { describe, inNode, timeCall } from "./runner/calls.js";
import { installOurs } from "./runner/contenders.js";
import { withFolder } from "./runner/project.js";

const { values } = parseArgs({
  options: { samples: { type: "string", default: "10000" }, reply: { type: "string", default: "200" } },
});
const STEPS = {
  "a set's first run": `evalSet([task], { logDir: "logs" })`,
  "the set again": `evalSet([task], { logDir: "logs" })`,
  "a resume that reuses everything": `evaluate(task, { logDir: "logs", resume: true })`,
};
const TASK = `
let calls = 0;
const task = {
  name: "bench",
  dataset: Array.from({ length: ${Number(values.samples)} }, (_, index) => ({ input: String(index), target: "yes" })),
  model: assay.mockModel(() => String(calls++).padEnd(${Number(values.reply)}, " yes")),
  scorer: assay.includes(),
};`;

installOurs();
await withFolder({}, async (project) => {
  for (const [name, step] of Object.entries(STEPS)) {
    const measured = await timeCall(project, inNode(`await assay.${step}; return calls`, TASK));
    console.log(`${name}: ${measured.result} calls, ${describe(measured)}`);
  }
});
