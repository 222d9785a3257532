// Times an agent's own work, with a scripted model and a trivial tool. Usage: node bench/agent.js, after a build.
// With INSPECT_PYTHON set to a Python that has Inspect, it times the same agent there.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { evaluate, includes, mockModel, react, tool } from "../dist/core.js";

const root = mkdtempSync(join(tmpdir(), "assay-bench-"));
const echo = tool({
  name: "echo",
  description: "Repeats a number.",
  parameters: z.object({ n: z.int() }),
  execute: ({ n }) => `line ${n}\n`.repeat(100),
});

async function ours(samples, turns, checkpoint) {
  const model = mockModel(({ length }) => ({
    toolCalls: [
      length < 2 * turns
        ? { function: "echo", arguments: { n: length } }
        : { function: "submit", arguments: { answer: "done" } },
    ],
  }));
  const dataset = Array.from({ length: samples }, () => ({ input: "Work.", target: "done" }));
  const task = { name: "agent", dataset, model, solver: react({ tools: [echo] }), scorer: includes() };
  const started = performance.now();
  const log = await evaluate({ ...task, limits: { turns }, checkpoint }, { root });
  if (log.results.scores[0].metrics.accuracy.value !== 1) throw new Error("The agent did not finish.");
  return { seconds: (performance.now() - started) / 1000, bytes: statSync(log.location).size };
}

const IN_INSPECT = `
import sys, time
from inspect_ai import Task, eval
from inspect_ai.agent import react
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes
from inspect_ai.tool import ToolDef
samples, turns = map(int, sys.argv[1:3])
async def echo(n: int) -> str:
    return f"line {n}\\n" * 100
def reply(messages, *_):
    call = ("echo", {"n": len(messages)}) if len(messages) < 2 * turns else ("submit", {"answer": "done"})
    output = ModelOutput.for_tool_call("mockllm/model", *call)
    output.usage = ModelUsage()
    return output
agent = react(tools=[ToolDef(echo, description="Repeats a number.", parameters={"n": "The number."})])
task = Task([Sample("Work.", target="done") for _ in range(samples)], solver=agent, scorer=includes())
started = time.time()
[log] = eval(task, model=get_model("mockllm/model", custom_outputs=reply), log_dir=sys.argv[3], display="none")
assert log.results.scores[0].metrics["accuracy"].value == 1
print(time.time() - started)
`;

const rounded = (value) => Number(value.toPrecision(3));
const rows = {};
for (const [samples, turns] of [
  [100, 10],
  [1, 200],
  [1, 2000],
]) {
  const { seconds, bytes } = await ours(samples, turns, false);
  const row = (rows[`${samples} × ${turns} turns`] = {
    seconds: rounded(seconds),
    "with checkpoints": rounded((await ours(samples, turns, true)).seconds),
    "log, kB": rounded(bytes / 1000),
  });
  const python = process.env.INSPECT_PYTHON;
  if (python === undefined || turns > 200) continue;
  row.Inspect = rounded(
    Number(execFileSync(python, ["-c", IN_INSPECT, String(samples), String(turns), root], { cwd: root })),
  );
}
console.table(rows);
rmSync(root, { recursive: true });
