// Times re-scoring, scanning and editing a log, each in a fresh process, with its peak memory.
// Usage: npm run build && node bench/rescore.js [--samples N] [--kilobytes N] [--only STEP,STEP]
// The default is a log of 1 GB. With INSPECT_PYTHON set to a Python that has Inspect, a log of up to 250 MB is
// re-scored by Inspect too: --samples 5000.
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { describe, inNode, inPython, python, timeCall } from "./runner/calls.js";
import { installOurs } from "./runner/contenders.js";
import { longReplies, runInto } from "./runner/long-replies.js";
import { assay, checked, withFolder } from "./runner/project.js";

const { values } = parseArgs({
  options: {
    samples: { type: "string", default: "100000" },
    kilobytes: { type: "string", default: "10" },
    only: { type: "string" },
  },
});
const count = Number(values.samples);
const MAX_MEGABYTES = 500;

const call = (body) => (project) => timeCall(project, inNode(body));
const accuracyOf = (change) =>
  call(`return (await assay.${change}).header.results.scores.at(-1).metrics.accuracy.value`);

// Each step gives a result that must come to about a half.
const STEPS = {
  append: accuracyOf(`rescore("log.eval", { scorer: assay.match() })`),
  replace: accuracyOf(`rescore("log.eval", { scorer: assay.match(), mode: "replace" })`),
  judge: accuracyOf(`rescore("log.eval", { scorer: assay.modelGradedQA({
    model: assay.mockModel((messages) => "GRADE: " + (JSON.stringify(messages).includes("right!") ? "C" : "I")) }) })`),
  async command({ time }) {
    const measured = await checked(time([...assay, "score", "log.eval", "--scorer", "match", "--json"]));
    return { ...measured, result: JSON.parse(measured.output).scores.at(-1).metrics[0].value };
  },
  recompute: accuracyOf(`recomputeMetrics("log.eval", { output: "recomputed.eval" })`),
  scan: call(`const scanners = [assay.canaryScanner("right!"), assay.refusalScanner(), assay.toolLoopScanner()];
    return (await assay.scanLog("log.eval", { scanners, output: "scanned.eval" })).scanners[0].flagged / ${count}`),
  edit: accuracyOf(`editScore("log.eval", { id: 1, score: "includes", value: "P", author: "bench" })`),
};

const inspect = (action) =>
  inPython(
    "rescore()",
    `from inspect_ai import score
from inspect_ai.scorer import match
def rescore():
    log = score(read_eval_log("log.eval"), match(), model="mockllm/model", action="${action}", display="none", copy=False)
    write_eval_log(log, "${action}.eval")
    return log.results.scores[-1].metrics["accuracy"].value`,
  );

function report(label, measured) {
  if (!(Math.abs(measured.result - 0.5) <= 1 / count))
    throw new Error(`${label} came to ${measured.result}.`);
  console.log(`${label}: ${describe(measured)}`);
  return measured;
}

installOurs();
await withFolder({}, async (project) => {
  console.log(`${count} samples, Node ${process.versions.node}, ${availableParallelism()} cores`);
  const run = await timeCall(project, inNode(runInto("log.eval"), longReplies(count, values.kilobytes)));
  console.log(`run: ${describe(run)}`);
  for (const step of values.only?.split(",") ?? Object.keys(STEPS)) {
    const ours = report(step, await STEPS[step](project));
    if (ours.megabytes > MAX_MEGABYTES) process.exitCode = 1;
    const action = { append: "append", replace: "overwrite" }[step];
    if (!action || !python || count * values.kilobytes > 250_000) continue;
    const theirs = report(`${step}, Inspect`, await timeCall(project, inspect(action)));
    console.log(`Inspect takes ${(theirs.wall / ours.wall).toFixed(1)} times as long.`);
  }
});
