import { describeValue, SetupError } from "../core/errors.js";
import type { AnySample, SampleRow } from "../core/sample.js";

/** A checked sample that may still lack its id. */
export interface SourceRow extends Omit<SampleRow, "sample"> {
  sample: AnySample;
}

/** Numbers the samples that lack an id, and refuses two that a log could not tell apart. */
export function identify<Row extends SourceRow>(rows: readonly Row[]): (Row & SampleRow)[] {
  const seen = new Map<string, SampleRow>();
  let lastNumber = 0;
  return rows.map((given, index) => {
    const { id } = given.sample;
    // A filtered dataset keeps numbers beyond its length, which the samples that follow it must not take again.
    const needsNumber = id === undefined || (given.isNumbered && seen.get(String(id))?.isNumbered);
    // V8 is several times slower to add a field to an object that was spread.
    const numbered =
      needsNumber &&
      Object.assign({}, given, {
        sample: { ...given.sample, id: Math.max(index, lastNumber) + 1 },
        isNumbered: true,
      });
    const row = (numbered || given) as Row & SampleRow;
    if (row.isNumbered) lastNumber = Math.max(lastNumber, Number(row.sample.id));
    const holder = seen.getOrInsert(String(row.sample.id), row);
    if (seen.size === index) throw duplicateId(holder, row);
    return row;
  });
}

function duplicateId(earlier: SampleRow, later: SampleRow): SetupError {
  const [first, second] = [describeValue(earlier.sample.id), describeValue(later.sample.id)];
  let why = first === second ? "" : ` (${first} and ${second} are one id)`;
  if (earlier.isNumbered || later.isNumbered) why = " (a sample without an id takes its position)";
  return new SetupError(
    `${later.origin}: the id ${second} is already used at ${earlier.origin}${why}. Give each sample its own id.`,
  );
}
