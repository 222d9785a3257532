// Times the command's start-up, and what it adds to Vitest. Usage: npm run build && node bench/command.js [SAMPLES]
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { installOurs } from "./runner/contenders.js";
import { median } from "./runner/measure.js";
import { assay, checked, withFolder } from "./runner/project.js";

const samples = Number(process.argv[2] ?? 100_000);
const rows = Array.from({ length: samples }, (_, id) =>
  JSON.stringify({ id, input: `Say ${id}`, target: `${id}` }),
);
const HANGS_AT_ITS_END = `import { writeFileSync } from "node:fs";
import { describeEval, includes, jsonDataset } from "vitest-assay";
const solver = ({ input, sampleId }) => sampleId < ${samples - 1} ? input : new Promise(() => writeFileSync("hanging", ""));
describeEval("big", { dataset: jsonDataset("./big.jsonl"), solver, scorer: includes() });`;

async function report(label, start, { runs = 5, exitCode } = {}) {
  const seconds = [];
  while (seconds.length < runs) seconds.push((await checked(start(), exitCode)).wall);
  console.log(`${label.padEnd(30)}${(median(seconds) * 1000).toFixed(0).padStart(7)} ms`);
}

installOurs();
await withFolder({ files: { "package.json": "{}" } }, async ({ cwd, write, time, run }) => {
  const command = (line, options) =>
    report(`assay ${line}`, () => time([...assay, ...line.split(" ")]), options);
  await report("node", () => time([process.execPath, "--eval", "0"]));
  for (const line of ["--help", "init", "status --all", "list", "run", "log list"]) await command(line);
  await report("vitest run", run);

  console.log(`With ${samples} samples:`);
  write("big.jsonl", rows.join("\n"));
  write("big.eval.js", HANGS_AT_ITS_END);
  await command("list big", { runs: 3 });
  try {
    await command("run --detach big", { runs: 1 });
    while (!existsSync(join(cwd, "hanging"))) await setTimeout(200);
    await command("status", { exitCode: 3 });
    await command("cancel", { runs: 1 });
  } finally {
    await time([...assay, "cancel", "--force"]);
  }
});
