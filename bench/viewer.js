// Times the viewer on a large log, in Chromium: from the command's start to the table's first row, then scrolling,
// searching, opening a sample and correcting its score.
// Usage: npm run build && node bench/viewer.js [--samples N] [--runs N] [--log FILE] [--patience SECONDS]
// The log is made by a run of a mock model, at FILE if that is named and missing. With INSPECT_PYTHON set to a Python
// that has Inspect, it times `inspect view` on the same log.
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { createServer } from "node:net";
import { availableParallelism, tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { chromium } from "playwright-core";

const { values } = parseArgs({
  options: {
    samples: { type: "string", default: "100000" },
    runs: { type: "string", default: "3" },
    log: { type: "string" },
    patience: { type: "string", default: "30" },
  },
});
const NAME = "2027-01-01T00-00-00-00-00_sums_bench.eval";
const scratch = mkdtempSync(join(tmpdir(), "assay-bench-"));
const folder = join(scratch, "logs");

async function makeLog(path) {
  const assay = await import("../dist/core.js");
  const dataset = Array.from({ length: Number(values.samples) }, (_, index) => ({
    input: `A shop has ${index} apples in the morning, and a farmer brings ${index % 97} more at noon. None are sold, since it rains all day. How many apples does the shop have in the evening?`,
    target: String(index + (index % 97)),
    metadata: { topic: `topic ${index % 7}`, level: index % 5 },
  }));
  const model = assay.mockModel(([{ content }]) => {
    const [had, brought] = content.match(/\d+/g).map(Number);
    return `The shop starts with ${had} and gets ${brought}. So the answer is ${had + brought + (had % 4 === 0)}`;
  });
  const task = { name: "sums", dataset, model, scorer: assay.match({ numeric: true }) };
  const { location } = await assay.evaluate(task, { root: scratch, logDir: dirname(path) });
  renameSync(location, path);
}

const VIEWERS = {
  assay: {
    command: (port) => [
      process.execPath,
      join(import.meta.dirname, "../dist/cli.js"),
      "view",
      join(folder, NAME),
      "--port",
      port,
    ],
    hash: `#/run/${NAME}`,
    row: "[role=rowgroup] [role=row]",
  },
  ...(process.env.INSPECT_PYTHON && {
    Inspect: {
      command: (port) => [
        join(dirname(process.env.INSPECT_PYTHON), "inspect"),
        "view",
        "--log-dir",
        folder,
        "--port",
        port,
      ],
      hash: `#/logs/${NAME}`,
      row: "[role=row]",
    },
  }),
};

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}

async function seconds(work) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/** Runs in the page. Gives each frame's length, and counts those that showed no sample in the middle of the table. */
async function scroll(row, pixels) {
  let scroller = row;
  while (
    scroller.scrollHeight < 10 * scroller.clientHeight ||
    !/auto|scroll/.test(getComputedStyle(scroller).overflowY)
  )
    scroller = scroller.parentElement;
  const lengths = [];
  let blank = 0;
  for (let last = await new Promise(requestAnimationFrame); lengths.length < 120;) {
    scroller.scrollTop += pixels;
    const time = await new Promise(requestAnimationFrame);
    lengths.push(time - last);
    last = time;
    const { left, top, bottom } = scroller.getBoundingClientRect();
    const middle = document.elementFromPoint(left + 200, (top + Math.min(bottom, innerHeight)) / 2);
    if (!middle?.closest("[role=row]")?.textContent.includes("apples")) blank++;
  }
  return { lengths: lengths.toSorted((one, other) => one - other), blank };
}

/** The page's own requests, so that the figures are the server's. */
async function timeAnswers(url) {
  const ask = (method, request) =>
    seconds(async () => {
      const response = await fetch(`${url}api/${method}`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ run: NAME, offset: 0, limit: 100, ...request }),
      });
      const text = await response.text();
      if (!response.ok) throw new Error(text);
    });
  const sample = { id: 1, epoch: 1 };
  const steps = {
    search: ["rows", { search: "shop 4242" }],
    sort: ["rows", { sort: "answer" }],
    "open a sample": ["sample", sample],
    correct: ["correct", { ...sample, scorer: "match", value: "C", reason: "Timing" }],
    "read the run again": ["run"],
    "correct again": ["correct", { ...sample, scorer: "match", value: "I", reason: "Timing" }],
  };
  const times = [];
  for (const [step, request] of Object.entries(steps))
    times.push(`${step} ${(await ask(...request)).toFixed(2)} s`);
  return times.join(", ");
}

/** The server and the page are new, and the browser is already open. */
async function visit(browser, label, { command, hash, row }, isLast) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}/`;
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(values.patience * 1000);
  const [program, ...args] = command(port);
  const first = page.locator(row).filter({ hasText: "apples" }).first();
  const started = performance.now();
  const server = spawn(program, args, { cwd: scratch, stdio: "ignore" });
  const exited = once(server, "exit");
  try {
    while (!(await fetch(url).catch(() => false))) {
      if (server.exitCode !== null) throw new Error(`${label} did not start.`);
      await sleep(10);
    }
    await page.goto(url + hash, { waitUntil: "commit" });
    // Playwright's own waits back off, which would add up to half a second.
    await page.waitForFunction(
      (rows) => [...document.querySelectorAll(rows)].some((one) => one.textContent.includes("apples")),
      row,
      { polling: 10 },
    );
    console.log(`${label}: the table shows after ${((performance.now() - started) / 1000).toFixed(2)} s`);
    if (!isLast) return;
    const { lengths, blank } = await first.evaluate(scroll, 100);
    const [median, slow] = [0.5, 0.95].map((share) => lengths[share * lengths.length].toFixed(0));
    console.log(
      `${label}: 120 frames of 100 px take ${median} ms each, ${slow} ms at the 95th percentile; ${blank} are blank`,
    );
    await page.close();
    if (label !== "assay") return;
    console.log(`${label}: ${await timeAnswers(url)}`);
    const peak = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))[1];
    console.log(`${label}: the server's peak was ${Math.round(peak / 1000)} MB`);
  } catch (error) {
    if (label === "assay") throw error;
    console.log(`${label}: ${error.message.split("\n")[0]}`);
  } finally {
    server.kill("SIGKILL");
    await Promise.all([exited, page.close()]);
  }
}

const executablePath = process.env.PATH.split(delimiter)
  .map((path) => join(path, "chromium"))
  .find(existsSync);
let browser;
try {
  const log = values.log ?? join(scratch, "made.eval");
  if (!existsSync(log)) await makeLog(log);
  mkdirSync(folder);
  browser = await chromium.launch({ executablePath });
  console.log(
    `A log of ${Math.round(statSync(log).size / 1e6)} MB, Node ${process.versions.node}, Chromium ${browser.version()}, ${availableParallelism()} cores`,
  );
  for (const [label, viewer] of Object.entries(VIEWERS)) {
    copyFileSync(log, join(folder, NAME));
    const runs = label === "assay" ? Number(values.runs) : 1;
    for (let run = 1; run <= runs; run++) await visit(browser, label, viewer, run === runs);
  }
} finally {
  await browser?.close();
  rmSync(scratch, { recursive: true });
}
