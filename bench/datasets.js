// Times reading large files, each in a fresh process. Usage: npm run build && node bench/datasets.js [--megabytes N]
// With INSPECT_PYTHON set to a Python that has Inspect, it times Inspect on the same files.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { parquetWriteBuffer } from "hyparquet-writer";

const { values } = parseArgs({
  options: { megabytes: { type: "string", default: "100" }, runs: { type: "string", default: "3" } },
});

const records = [];
for (let size = 0, id = 1; size < Number(values.megabytes) * 1e6; id++) {
  const story = `A crate holds ${id % 97} boxes, and the café calls each one "a dozen".\n`.repeat(
    1 + (id % 9),
  );
  const record = { id: `q${id}`, input: `${story}How many are there?`, target: String((id % 97) * 12) };
  size += JSON.stringify(record).length;
  records.push(record);
}
const csvLine = ({ id, input, target }) => `${id},"${input.replaceAll('"', '""')}",${target}`;
const FILES = {
  "data.csv": () => `id,input,target\n${records.map(csvLine).join("\n")}\n`,
  "data.jsonl": () => `${records.map((record) => JSON.stringify(record)).join("\n")}\n`,
  "data.json": () => JSON.stringify(records, null, 1),
  "data.parquet": () => {
    const column = (name) => ({ name, data: records.map((record) => record[name]), encoding: "PLAIN" });
    return Buffer.from(parquetWriteBuffer({ columnData: Object.keys(records[0]).map(column) }));
  },
};

// Each prints its count of samples, and the seconds and processor seconds that reading took.
const OURS = `
import { fileDataset } from ${JSON.stringify(new URL("../dist/core.js", import.meta.url))};
const [started, used] = [performance.now(), process.cpuUsage()];
const { length } = await fileDataset(process.argv[1]).samples();
const { user, system } = process.cpuUsage(used);
console.log(length, (performance.now() - started) / 1e3, (user + system) / 1e6);`;
const INSPECT = `
import sys, time
from inspect_ai.dataset import file_dataset
started, used = time.perf_counter(), time.process_time()
print(len(file_dataset(sys.argv[1])), time.perf_counter() - started, time.process_time() - used)`;
const contenders = { "vitest-assay": [process.execPath, "--input-type=module", "-e", OURS] };
if (process.env.INSPECT_PYTHON) contenders.Inspect = [process.env.INSPECT_PYTHON, "-c", INSPECT];

const scratch = mkdtempSync(join(tmpdir(), "assay-bench-"));
try {
  console.log(`${records.length} samples, Node ${process.versions.node}, ${availableParallelism()} cores`);
  for (const [file, content] of Object.entries(FILES)) {
    const path = join(scratch, file);
    writeFileSync(path, content());
    // Inspect's file_dataset has no Parquet reader.
    const readers = Object.entries(contenders).slice(0, file.endsWith(".parquet") ? 1 : undefined);
    const rounds = Array.from({ length: Number(values.runs) }, () =>
      readers.map(([, [command, ...args]]) => String(execFileSync(command, [...args, path]))),
    );
    for (const [index, [name]] of readers.entries()) {
      const runs = rounds.map((printed) => printed[index].split(" ").map(Number));
      if (runs.some(([count]) => count !== records.length)) throw new Error(`${name} misread ${file}.`);
      const [, seconds, processor] = runs.toSorted((a, b) => a[1] - b[1])[Math.floor(runs.length / 2)];
      console.log(`${file}, ${name}: median ${seconds.toFixed(2)} s (processor ${processor.toFixed(2)} s)`);
    }
  }
} finally {
  rmSync(scratch, { recursive: true });
}
