import { readdirSync, readFileSync } from "node:fs";
import * as fc from "fast-check";
import { unzipSync } from "fflate";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import {
  asTool,
  bash,
  eventTree,
  handoff,
  includes,
  mockModel,
  react,
  readEvalLog,
  subtask,
  timeline,
  transcript,
} from "../../src/entries/core.js";
import { gather, MessagePool } from "../../src/log/message-pool.js";
import { inInspect } from "../support/inspect.js";
import { needs } from "../support/needs.js";
import { shared } from "../support/paths.js";
import { add, call, calls, pause, runAgent, submit, toolOf } from "./support.js";

const outline = (nodes) =>
  nodes.map(({ event, children }) =>
    event.event === "span_begin" ? { [event.name]: outline(children) } : event.event,
  );
const count = (nodes) => nodes.reduce((sum, { end, children }) => sum + (end ? 2 : 1) + count(children), 0);

function busyRun() {
  const lookUp = subtask("look up", async ({ wait }) => (await pause(wait), transcript().input("yes"), wait));
  const node = z.object({
    pair: z.tuple([z.string(), z.int()]),
    kind: z.literal("a").nullable(),
    tags: z.record(z.string(), z.any()),
    get next() {
      return node.optional();
    },
  });
  const tools = [
    toolOf("slow", async (_args, { state }) => void state.store.set("slow", await lookUp({ wait: 30 }))),
    toolOf("fast", () => lookUp({ wait: 0 })),
    toolOf("odd", () => "", { parameters: node }),
    bash(),
    asTool(react({ name: "helper", description: "Helps." })),
  ];
  const usage = { input_tokens: 5 };
  const turn = {
    ...calls(call("slow"), call("fast"), call("bash", { command: "true" }), call("helper", { input: "go" })),
    usage,
  };
  return runAgent(
    react({ tools, attempts: 2 }),
    [turn, { ...submit("x"), usage }, submit("1"), calls(call("odd"))],
    {
      scorer: includes(),
      sandbox: "local",
      limits: { turns: 4 },
      approval: [{ tools: "*", approver: "approve" }],
      review: [{ tools: "fast", reviewer: () => "continue" }],
    },
  );
}

test("events nest under their own calls, also in parallel", async () => {
  const sample = await busyRun();
  const submitted = { submit: ["tool", "approval"] };
  const lookUp = { "look up": ["subtask", "input"] };
  expect(outline(eventTree(sample)).slice(-2)).toEqual([
    {
      solvers: [
        {
          react: [
            "model",
            { slow: ["tool", "approval", lookUp, "store"] },
            { fast: ["tool", "approval", lookUp, "review"] },
            { bash: ["tool", "approval", "sandbox"] },
            { helper: ["tool", "approval", { helper: ["model", submitted, "state"] }] },
            "model",
            submitted,
            { includes: ["score"] },
            "model",
            { odd: ["tool"] },
            "sample_limit",
            "state",
          ],
        },
      ],
    },
    { scorers: [{ includes: ["score"] }] },
  ]);
  expect(sample.eventsOf("subtask")).toMatchObject([{ input: { wait: 30 }, result: 30 }, { result: 0 }]);
  expect(timeline(sample, { events: ["model"], outside: "helper" })).toHaveLength(3);
  const agents = timeline(sample, { events: ["span_begin"], where: ({ event }) => event.type === "agent" });
  expect(agents).toMatchObject([
    { name: "react", tokens: 10 },
    { name: "helper", tokens: 5 },
  ]);
  expect(agents[1].start).toBeGreaterThan(0.025);
  expect(agents[0].seconds).toBeGreaterThan(0.025);
});

const storedSample = ({ log }) =>
  Buffer.from(unzipSync(readFileSync(log.location))["samples/1_epoch_1.json"]).toString();
const longRun = (turns) =>
  runAgent(react({ tools: [add] }), [calls({ ...call("add", { a: 1, b: 1 }), id: "same" })], {
    limits: { turns },
  });

test("a long agent's log grows in step with its turns, and a short one's has no pool", async () => {
  const [one, half, whole] = [await longRun(1), await longRun(100), await longRun(200)];
  expect(storedSample(whole).length / storedSample(half).length).toBeLessThan(2.02);
  expect(whole.eventsOf("model").map(({ input }) => input)).toEqual(
    whole.requests.map(({ messages }) => messages),
  );
  expect(storedSample(one)).not.toContain("events_data");
});

test.for([
  ["handoff", handoff, call("transfer_to_helper")],
  ["asTool", asTool, call("helper", { input: "go" })],
] as const)("so does that of an agent which calls another by %s each turn", async ([, wrap, called]) => {
  const sizeAt = async (turns) => {
    const helper = react({ name: "helper", description: "Helps.", model: mockModel(() => submit("x")) });
    const replies = [...Array(turns).fill(calls(called)), submit("42")];
    const sample = await runAgent(react({ tools: [wrap(helper)] }), replies, { limits: { turns: 1000 } });
    expect(sample.text).toBe("42");
    return storedSample(sample).length;
  };
  expect((await sizeAt(100)) / (await sizeAt(10))).toBeLessThan(10.5);
});

test("a pool gives back every conversation", async () => {
  const conversation = fc.array(
    fc.record({
      role: fc.constantFrom("user" as const, "tool" as const),
      content: fc.constantFrom("a", "b"),
    }),
  );
  const property = fc.property(fc.array(conversation), (conversations) => {
    const pool = new MessagePool();
    expect(
      conversations.map((messages) => pool.add(messages)).map((refs) => gather(pool.messages, refs)),
    ).toEqual(conversations);
  });
  await fc.assert(property, { seed: 1 });
});

describe("with Inspect", () => {
  needs("inspect", "shared");

  test("it reads every kind of event, the limit and the pools, and builds the same tree", async () => {
    const sample = await busyRun();
    const read = await inInspect(
      `
from inspect_ai.event import event_tree
from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries
sample = read_eval_log(given).samples[0]
outline = lambda nodes: [{n.name: outline(n.children)} if hasattr(n, "children") else n.event for n in nodes]
result = dict(tree=outline(event_tree(sample.events)), sent=[len(e.input) for e in sample.events if e.event == "model"],
              limits=[sample.limit.type, read_eval_log_sample_summaries(given)[0].limit], output=sample.output.completion)`,
      sample.log.location,
    );
    expect(storedSample(sample)).toContain("events_data");
    const sent = sample.requests.map(({ messages }) => messages.length);
    expect(read).toEqual({ tree: outline(eventTree(sample)), sent, limits: ["turn", "turn"], output: "1" });
  });

  test("it reads a tool whatever its schema holds", async () => {
    const keywords = fc.constantFrom(
      "type",
      "items",
      "properties",
      "anyOf",
      "required",
      "additionalProperties",
      "enum",
      "minimum",
      "minLength",
      "pattern",
    );
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 4 },
        fc.constantFrom(true, false, null, "string", "any", 1.5),
        fc.array(tie("value"), { maxLength: 2 }),
        fc.dictionary(keywords, tie("value")),
      ),
    }));
    const schemas = await fc.sample(fc.dictionary(keywords, value), { seed: 1, numRuns: 300 });
    const tools = schemas.map((parameters, index) => ({ ...add, name: `t${index}`, parameters }));
    const { log } = await runAgent(react({ tools }), [submit("")]);
    const script = `from inspect_ai.log import read_eval_log
result = [len(e.tools) for e in read_eval_log(given).samples[0].events if e.event == "model"]`;
    expect(await inInspect(script, log.location)).toEqual([301]);
  });

  test("trees and timelines of its own logs lose no event", async () => {
    const names = readdirSync(shared("logs"), { recursive: true, encoding: "utf8" }).filter((name) =>
      name.endsWith(".eval"),
    );
    const logs = await Promise.allSettled(names.map((name) => readEvalLog(shared("logs", name))));
    const samples = logs.flatMap((log) => (log.status === "fulfilled" ? log.value.samples : []));
    const all = (events) => events.flatMap((event) => [event, ...all(event.events ?? [])]);
    expect(
      samples.flatMap((sample) => timeline(sample, { events: ["tool"], within: "solvers" })).length,
    ).toBeGreaterThan(0);
    for (const sample of samples) {
      expect(count(eventTree(sample))).toBe(all(sample.events).length);
      expect(timeline(sample).filter(({ start, seconds }) => !Number.isFinite(start + seconds))).toEqual([]);
    }
  });
});
