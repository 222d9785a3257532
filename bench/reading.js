// Times reading logs through the functions and through the command, in milliseconds.
// Usage: npm run build && node bench/reading.js [--samples N] [--kilobytes N] [--only STEP,STEP] [--patience SECONDS]
// With INSPECT_PYTHON set to a Python that has Inspect, it times Inspect on the same files.
import { copyFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { inNode, inPython, python, timeCall } from "./runner/calls.js";
import { installOurs } from "./runner/contenders.js";
import { longReplies, runInto } from "./runner/long-replies.js";
import { median } from "./runner/measure.js";
import { assay, checked, withFolder } from "./runner/project.js";

const { values } = parseArgs({
  options: {
    samples: { type: "string", default: "10000" },
    kilobytes: { type: "string", default: "10" },
    only: { type: "string" },
    patience: { type: "string", default: "60" },
  },
});
const count = Number(values.samples);
const SMALL = 100;
/** The folder has a tenth as many logs as the log has samples. */
const listed = count / 10;

// Ours and Inspect's. Each gives the count of samples, which is also the last one's id.
const CALLS = {
  whole: ["(await assay.readEvalLog(log)).samples.length", "len(read_eval_log(log).samples)"],
  zstd: [
    '(await assay.readEvalLog("zstd-" + log)).samples.length',
    'len(read_eval_log("zstd-" + log).samples)',
  ],
  stream: ["await countOf(assay.readEvalLogSamples(log))", "sum(1 for _ in read_eval_log_samples(log))"],
  summaries: [
    "(await assay.readEvalLogSampleSummaries(log)).length",
    "len(read_eval_log_sample_summaries(log))",
  ],
  header: [
    "(await assay.readEvalLogHeader(log)).results.total_samples",
    "read_eval_log(log, header_only=True).results.total_samples",
  ],
  sample: ["(await assay.readEvalLogSample(log, last)).id", "read_eval_log_sample(log, last).id"],
  list: [
    "10 * (await countOf(headersIn(folder)))",
    "10 * len([read_eval_log(file, header_only=True) for file in list_eval_logs(folder)])",
  ],
};
const HELPERS = `
const countOf = async (items) => { let n = 0; for await (const _ of items) n++; return n; };
async function* headersIn(folder) {
  for (const { location } of await assay.listEvalLogs(folder)) yield assay.readEvalLogHeader(location);
}`;
const COMMANDS = {
  "log-list": ["log list many --status success", "log list --log-dir many --status success"],
  "dump-header": ["log dump log.eval --header-only", "log dump log.eval --header-only"],
  dump: ["log dump log.eval", "log dump log.eval"],
  convert: Array(2).fill("log convert log.eval --to json --output-dir json --overwrite"),
  export: ["log export log.eval -o rows.csv"],
  compare: ["compare log.eval log.eval"],
};

// The call is first made on a small log, so that neither side's time holds the modules that it imports on use.
const [WARM_UP, TIMED] = [`"small.eval", ${SMALL}, "few"`, `"log.eval", ${count}, "many"`];
const programs = ([ours, theirs]) => [
  inNode(
    `return call(${TIMED})`,
    `${HELPERS}\nconst call = async (log, last, folder) => ${ours};\nawait call(${WARM_UP});`,
  ),
  inPython(`call(${TIMED})`, `call = lambda log, last, folder: ${theirs}\ncall(${WARM_UP})`),
];

async function makeLogs(project, steps) {
  await timeCall(project, inNode(runInto("log.eval"), longReplies(count, values.kilobytes)));
  await timeCall(project, inNode(runInto("small.eval"), longReplies(SMALL, values.kilobytes)));
  for (const [folder, logs] of Object.entries({ few: 1, many: listed })) {
    mkdirSync(join(project.cwd, folder));
    for (let index = 0; index < logs; index++) {
      const name = `2027-01-01T00-00-00-00-00_bench_${index}.eval`;
      copyFileSync(join(project.cwd, "small.eval"), join(project.cwd, folder, name));
    }
  }
  // Inspect's own logs have another compression, and attachments.
  const rewrite = `len([write_eval_log(read_eval_log(log), "zstd-" + log) for log in ["small.eval", "log.eval"]])`;
  if (steps.includes("zstd")) await timeCall(project, inPython(rewrite));
}

/** The median of three, or one run if it takes over five seconds. Undefined if it runs out of patience. */
async function millisecondsOf(timeOnce) {
  const runs = [await timeOnce()];
  if (runs[0].isCutOff) return undefined;
  if (runs[0].wall < 5) runs.push(await timeOnce(), await timeOnce());
  return 1000 * median(runs.map(({ seconds, wall }) => seconds ?? wall));
}

function timersOf(project, step) {
  const limit = Number(values.patience);
  if (step in COMMANDS) {
    const commands = [assay, [join(dirname(python ?? ""), "inspect")]];
    return COMMANDS[step].map(
      (line, side) => () => checked(project.time([...commands[side], ...line.split(" ")], limit)),
    );
  }
  return programs(CALLS[step]).map((program) => async () => {
    const measured = await timeCall(project, program, limit);
    if (measured.isCutOff || measured.result === count) return measured;
    throw new Error(`${step} came to ${measured.result}.`);
  });
}

installOurs();
await withFolder({}, async (project) => {
  const steps =
    values.only?.split(",") ??
    Object.keys({ ...CALLS, ...COMMANDS }).filter((step) => python || step !== "zstd");
  await makeLogs(project, steps);
  console.log(`${count} samples of ${values.kilobytes} KB, and ${listed} logs of ${SMALL} samples`);
  const shown = (time) =>
    time === undefined ? `over ${values.patience} s` : `${time.toFixed(time < 10 ? 1 : 0)} ms`;
  for (const step of steps) {
    const [ours, theirs] = timersOf(project, step);
    const own = shown(await millisecondsOf(ours));
    console.log(
      `${step}: ${own}${python && theirs ? `, Inspect ${shown(await millisecondsOf(theirs))}` : ""}`,
    );
  }
});
