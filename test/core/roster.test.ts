import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Roster } from "../../src/core/roster.js";

test("lists what a Set would, whatever is removed and however often", async () => {
  await fc.assert(
    fc.property(fc.array(fc.option(fc.nat()), { maxLength: 60 }), (steps) => {
      const roster = new Roster<number>();
      const expected = new Set<number>();
      const places = [];
      for (const step of steps) {
        if (step === null || step % 2 === 0 || places.length === 0) {
          expected.add(places.length);
          places.push(roster.add(places.length));
        } else {
          const item = (step >> 1) % places.length;
          expected.delete(item);
          roster.remove(places[item]);
        }
        expect([roster.list(), roster.isEmpty]).toEqual([[...expected], expected.size === 0]);
        expect(roster.list((item) => item > 5)).toEqual([...expected].filter((item) => item > 5));
      }
    }),
    { seed: 1 },
  );
});
