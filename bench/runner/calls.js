import { checked } from "./project.js";

/** A Python that has Inspect, if its side is to be timed too. */
export const python = process.env.INSPECT_PYTHON;

/**
 * A program that calls the package, as `assay`, in a fresh process. `body` returns a result to check. Its last line of
 * output is that result, the seconds that `body` took, and the peak memory.
 */
export const inNode = (body, setup = "") => [
  process.execPath,
  "--input-type=module",
  "--eval",
  `import * as assay from "vitest-assay/core";
  ${setup}
  const started = performance.now();
  const result = await (async () => { ${body} })();
  console.log(JSON.stringify([result, (performance.now() - started) / 1e3, process.resourceUsage().maxRSS]));`,
];

/** As `inNode`, for an expression that calls Inspect. */
export const inPython = (expression, setup = "") => [
  python,
  "-c",
  `import json, resource, time
from inspect_ai.log import *
${setup}
started = time.perf_counter()
result = ${expression}
print(json.dumps([result, time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss]))`,
];

/** Runs such a program in a scratch folder. `wall` and `cpu` are of the whole process, and `seconds` of the call alone. */
export async function timeCall({ time }, program, limit) {
  const measured = await checked(time(program, limit));
  if (measured.isCutOff) return measured;
  const [result, seconds, peak] = JSON.parse(measured.output.trimEnd().split("\n").at(-1));
  return { ...measured, result, seconds, megabytes: peak / 1000 };
}

export const describe = ({ wall, cpu, megabytes }) =>
  `${wall.toFixed(2)} s (processor ${cpu.toFixed(2)} s), ${Math.round(megabytes)} MB`;
