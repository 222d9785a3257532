// Times HumanEval's canonical solutions, each in its own container, beside Inspect on the same engine.
// Usage, after a build and .ci/start-docker: DOCKER_HOST=… node bench/humaneval.js [--samples N] [--runs N]
// Inspect needs Docker Engine 24 or later and the `docker compose` plugin, as Debian 13 has.
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { installOurs } from "./runner/contenders.js";
import { configFile, withFolder } from "./runner/project.js";

const { values } = parseArgs({
  options: { samples: { type: "string", default: "164" }, runs: { type: "string", default: "3" } },
});
if (!process.env.DOCKER_HOST) throw new Error("Set DOCKER_HOST to what .ci/start-docker prints.");
const repo = join(import.meta.dirname, "..");
const python = process.env.INSPECT_PYTHON ?? join(repo, ".cache/inspect/bin/python");
const data = JSON.stringify(join(repo, "../shared/data/humaneval/HumanEval.jsonl"));
const atOnce = 2 * availableParallelism();

const files = {
  "vitest.config.js": configFile({ limit: Number(values.samples), maxSandboxes: atOnce }),
  "humaneval.eval.js": `
import { accuracy, describeEval, jsonDataset, sandbox, scorer } from "vitest-assay";
describeEval("humaneval", {
  dataset: jsonDataset(${data}, { fields: (row) => ({ input: row.prompt, metadata: row }) }),
  sandbox: { type: "docker", image: "assay-test", pull: false },
  solver: ({ metadata }) => metadata.canonical_solution,
  scorer: scorer("tests", { metrics: [accuracy()] }, async ({ input, output, metadata }) => {
    const program = input + output + "\\n" + metadata.test + "\\ncheck(" + metadata.entry_point + ")";
    const { exitCode } = await sandbox().exec(["python3", "-"], { input: program, timeout: 60 });
    return { value: exitCode === 0 ? "C" : "I" };
  }),
  thresholds: { accuracy: { min: 1 } },
});`,
  // The fastest settings that we know of: a local image, no network, and no wait on stopping.
  "compose.yaml": `
services:
  default:
    image: assay-test
    x-local: true
    pull_policy: never
    command: tail -f /dev/null
    init: true
    network_mode: none
    stop_grace_period: 0s`,
  "run_inspect.py": `
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample, json_dataset
from inspect_ai.scorer import Score, accuracy, scorer
from inspect_ai.solver import solver
from inspect_ai.util import sandbox

@solver
def canonical():
    async def solve(state, generate):
        state.output.completion = state.metadata["canonical_solution"]
        return state
    return solve

@scorer(metrics=[accuracy()])
def tests():
    async def score(state, target):
        row = state.metadata
        program = f"{row['prompt']}{state.output.completion}\\n{row['test']}\\ncheck({row['entry_point']})"
        result = await sandbox().exec(["python3", "-"], input=program, timeout=60)
        return Score(value="C" if result.success else "I")
    return score

dataset = json_dataset(${data}, lambda row: Sample(input=row["prompt"], metadata=row))
task = Task(dataset=dataset, solver=canonical(), scorer=tests(), sandbox=("docker", "compose.yaml"))
[log] = eval(task, model="none", display="none", limit=${values.samples}, max_sandboxes=${atOnce})
assert log.status == "success" and log.results.scores[0].metrics["accuracy"].value == 1, log.error`,
};

installOurs();
await withFolder({ files, env: process.env }, async ({ run, time }) => {
  const contenders = { "vitest-assay": run, Inspect: () => time([python, "run_inspect.py"]) };
  const seconds = { "vitest-assay": [], Inspect: [] };
  for (let round = 0; round < Number(values.runs); round++) {
    for (const [name, start] of Object.entries(contenders)) {
      // Each exits with an error unless every sample passes.
      const { exitCode, wall, output } = await start();
      seconds[name].push(exitCode === 0 ? wall : "failed");
      if (exitCode === 0) continue;
      console.error(`${name}: ${output.slice(-500)}`);
      process.exitCode = 1;
    }
  }
  console.log(`Seconds for ${values.samples} samples, ${atOnce} at once:`);
  console.table(seconds);
});
