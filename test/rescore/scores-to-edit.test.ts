import { expect, test, vi } from "vitest";
import {
  accuracy,
  editScore,
  grouped,
  match,
  mean,
  perplexityPerToken,
  readEvalLog,
  readEvalLogSampleSummaries,
  stderr,
} from "../../src/entries/core.js";
import { LogReader } from "../../src/log/log-reader.js";
import { metricsOf, runTask } from "../support/evaluate.js";
import { quiz, quizLog } from "./support.js";

const withTopics = (topicOf) =>
  quiz.dataset.map((one) => ({ ...one, metadata: { topic: topicOf(one.metadata.topic) } }));
const byTopic = [grouped(accuracy(), "topic"), stderr({ cluster: "topic" })];
const withTokens = async (state, target) => ({
  ...(await match()(state, target)),
  metadata: { num_tokens: 2, sum_log_probs: -Number(state.sampleId) },
});

test.for([
  ["values alone", { epochs: 1 }, 1],
  ["short metadata", { metrics: byTopic }, 1],
  [
    "metadata too long for a summary",
    { metrics: byTopic, dataset: withTopics((topic) => "t".repeat(1000) + topic) },
    4,
  ],
  ["a score's metadata", { scorer: withTokens, metrics: [mean(), perplexityPerToken()] }, 4],
] as const)(
  "an edit under metrics that read %s gives a fresh run's results",
  async ([, task, transcripts]) => {
    const path = await quizLog(task);
    const [score = ""] = Object.keys(metricsOf(await readEvalLog(path)));
    const reads = vi.spyOn(LogReader.prototype, "storedSample");
    await editScore(path, { id: 4, score, value: "C", author: "model-labelled" });
    expect(new Set(reads.mock.calls.flat()).size).toBe(transcripts);
    reads.mockRestore();

    const fresh = await runTask({ ...quiz, ...task, solver: ({ input }) => input[0] });
    expect(metricsOf(await readEvalLog(path))).toEqual(metricsOf(fresh));
  },
);

test("the other samples' reduced scores keep their answers", async () => {
  const path = await quizLog({});
  const others = async () =>
    (await readEvalLog(path)).reductions?.[0].samples.filter((row) => row.sample_id !== 4);
  const before = await others();
  expect(before?.map(({ answer }) => typeof answer)).toEqual(["string", "string", "string"]);
  const [score = ""] = Object.keys(metricsOf(await readEvalLog(path)));
  await editScore(path, { id: 4, score, value: "C", author: "model-labelled" });
  expect(await others()).toEqual(before);
});

test("an edit among many samples changes one summary, and no other", async () => {
  const dataset = Array.from({ length: 200 }, (_, id) => ({ id, input: "x ".repeat(450), target: "y" }));
  const path = await quizLog({ dataset });
  const before = await readEvalLogSampleSummaries(path);
  await editScore(path, { id: 70, score: "match", value: "C", author: "model-labelled" });

  const after = await readEvalLogSampleSummaries(path);
  expect(after[70]?.scores?.match?.value).toBe("C");
  expect(after.toSpliced(70, 1)).toEqual(before.toSpliced(70, 1));
});
