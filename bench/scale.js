// Times whole Vitest runs of several kinds, each at one size and at ten times that size.
// Usage: npm run build && node bench/scale.js [KIND...]
import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { globSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { installOurs } from "./runner/contenders.js";
import { median } from "./runner/measure.js";
import { copies, evalFile, SUMS, vitest, withProject } from "./runner/project.js";

const scored = (scorer) => evalFile(`${SUMS}, scorer: ${scorer}`);
const MATCH = "match({ numeric: true })";
const oneFile = (text) => (samples) => ({ samples, files: copies(1, text) });

const agent = (turns) =>
  evalFile(`${SUMS}, scorer: includes(), limits: { turns: ${turns + 1} }, solver: react({ tools: [think()] }),
  model: mockModel((messages) => ({ toolCalls: [messages.length < ${2 * turns}
    ? { function: "think", arguments: { thought: crypto.getRandomValues(Buffer.alloc(200)).toString("hex") } }
    : { function: "submit", arguments: { answer: "none" } }] }))`);

async function timeRun({ cwd, run }) {
  const { wall, cpu, megabytes, exitCode, output } = await run();
  if (exitCode !== 0) throw new Error(output);
  const logBytes = globSync(join(cwd, ".assay/logs/*.eval")).reduce(
    (sum, log) => sum + statSync(log).size,
    0,
  );
  return [wall.toFixed(2), cpu.toFixed(2), megabytes.toFixed(0), (logBytes / 1e6).toFixed(2)];
}

/** From saving another scorer to the end of the rerun, with every call cached. */
async function timeRerun({ cwd, env, server, write }) {
  const watcher = spawn(process.execPath, [vitest, "watch", "--project", "evals"], { cwd, env });
  const untilIdle = async () => {
    for await (const [text] of on(watcher.stdout, "data")) if (/for file changes/.test(text)) return;
  };
  const seconds = [];
  try {
    await untilIdle();
    const { requests } = await server.stats();
    for (const scorer of ["includes()", MATCH, "includes()", MATCH, "includes()"]) {
      await setTimeout(500);
      const saved = performance.now();
      write("0.eval.js", scored(scorer));
      await untilIdle();
      seconds.push((performance.now() - saved) / 1000);
    }
    if ((await server.stats()).requests > requests) throw new Error("A rerun missed the cache.");
  } finally {
    watcher.kill();
    await once(watcher, "close");
  }
  return [median(seconds).toFixed(2), "", "", ""];
}

const KINDS = {
  samples: { size: 10_000, project: oneFile(scored(MATCH)) },
  files: { size: 20, project: (count) => ({ samples: 10, files: copies(count, scored(MATCH)) }) },
  unisolated: {
    size: 20,
    project: (count) => ({ samples: 10, files: copies(count, scored(MATCH)), test: { isolate: false } }),
  },
  judged: { size: 1000, project: oneFile(scored("modelGradedQA()")) },
  math: { size: 1000, project: oneFile(scored("math()")) },
  turns: { size: 20, project: (turns) => ({ samples: 20, files: copies(1, agent(turns)) }) },
  watch: { size: 100, project: oneFile(scored(MATCH)), time: timeRerun },
};

installOurs();
console.log("| Kind | Size | Wall s | CPU s | Peak MB | Logs MB |\n|---|---|---|---|---|---|");
for (const kind of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(KINDS)) {
  const { size: small, project, time = timeRun } = KINDS[kind];
  for (const size of [small, small * 10])
    console.log(`| ${[kind, size, ...(await withProject(project(size), time))].join(" | ")} |`);
}
