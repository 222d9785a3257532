import * as fc from "fast-check";
import { expect, test } from "vitest";
import * as m from "../../src/metrics/index.js";
import { idKey } from "../../src/metrics/maps.js";
import { asScores, near } from "./support.js";

const settings = { seed: 11, numRuns: 200 };
const reduce = (reducer, values) => reducer(asScores(values)).value;
const passes = (values) => values.filter((value) => value === "C").length;

const subsets = (items, size) =>
  size === 0
    ? [[]]
    : items.flatMap((item, index) =>
        subsets(items.slice(index + 1), size - 1).map((rest) => [item, ...rest]),
      );

const epochsAndK = (...values) =>
  fc
    .array(fc.constantFrom(...values), { minLength: 1, maxLength: 8 })
    .chain((epochs) => fc.tuple(fc.constant(epochs), fc.integer({ min: 1, max: epochs.length })));

test("passAt and passK are the shares of all draws of k epochs that pass once, and always", async () => {
  const property = fc.property(epochsAndK("C", "I", "P"), ([epochs, k]) => {
    const draws = subsets(epochs, k).map(passes);
    expect(reduce(m.passAt(k), epochs)).toEqual(
      near(draws.filter((count) => count > 0).length / draws.length),
    );
    expect(reduce(m.passK(k), epochs)).toEqual(
      near(draws.filter((count) => count === k).length / draws.length),
    );
  });
  await fc.assert(property, settings);
});

test("passK holds where the binomial coefficients would overflow", () => {
  const epochs = [...Array.from({ length: 1999 }, () => "C"), "I"];
  expect(reduce(m.passK(1000), epochs)).toEqual(near(0.5));
});

test("atLeast is unscored just where the unscored epochs could change it", async () => {
  const property = fc.property(epochsAndK("C", "I", NaN), ([epochs, k]) => {
    const [worst, best] = ["I", "C"].map((fill) =>
      Number(passes(epochs.map((value) => (Number.isNaN(value) ? fill : value))) >= k),
    );
    const expected = worst === best ? worst : NaN;
    expect(reduce(m.atLeast(k), epochs)).toBe(expected);
    const objects = epochs.map((value) => ({ a: value }));
    expect(reduce(m.atLeast(k), objects)).toEqual({ a: expected });
  });
  await fc.assert(property, settings);
  expect(reduce(m.atLeast(3), ["C", NaN, NaN, "C"])).toBeNaN();
});

test("a majority counts the votes that were withheld, and records them", () => {
  const failed = { value: NaN, reason: "grader_failed", explanation: "no verdict" };
  expect(m.majorityScore()([failed, { value: "C", metadata: { judge: 2 } }, { value: "I" }])).toEqual({
    value: NaN,
    metadata: {
      judge: 2,
      panel: {
        votes: [null, "C", "I"],
        size: 3,
        failures: [{ index: 0, reason: "grader_failed", explanation: "no verdict" }],
      },
    },
  });
});

test("a reducer's toFloat reads labels, and its NaN leaves an epoch out", () => {
  const toFloat = (value) => ({ good: 1, bad: 0, unsure: NaN })[value];
  const reducers = [m.meanScore, m.medianScore, m.maxScore, m.minScore].map((make) => make({ toFloat }));
  const results = [...reducers, m.passAt(2, { toFloat }), m.atLeast(2, { toFloat })].map((reducer) =>
    reduce(reducer, ["unsure", "bad", "good"]),
  );
  expect(results).toEqual([0.5, 0.5, "good", "bad", 1, NaN]);
});

test.each([
  [[1], { 0: 1 }],
  [{ "a,b": 1 }, { a: 1, b: 1 }],
  [{}, 0],
])("%j and %j cannot be combined", (one, other) => {
  expect(() => reduce(m.meanScore(), [one, other])).toThrow("differ in shape");
});

test("texts are kept where every epoch agrees", () => {
  const scores = ["a", "b"].map((explanation) => ({ value: 1, answer: "42", explanation }));
  expect(m.meanScore()(scores)).toEqual({ value: 1, answer: "42" });
});

test("two ids are one sample's just when they read the same", () => {
  const ids = [7, "7", "07", "7.0", " 7", 0, -0, "0", "-0", "", "NaN", "a", "b", 1000, "1e3"];
  for (const one of ids) {
    const key = new Set([idKey(one)]);
    expect(ids.filter((other) => key.has(idKey(other)))).toEqual(
      ids.filter((other) => String(other) === String(one)),
    );
  }
});
