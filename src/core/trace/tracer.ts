import { setTimeout } from "../clock.js";
import { type Place, Roster } from "../roster.js";
import { TraceFile } from "./trace-file.js";
import type { TracedRun } from "./trace-folders.js";
import type { TraceRecord } from "./trace-format.js";

const FLUSH_MILLISECONDS = 1000;
/** Starts in each second that are written at once, since no timer fires after code that never yields. */
const EAGER_STARTS = 100;
/** After a second with more starts than this, the first few are unlikely to be the ones that matter. */
const BUSY_STARTS = 1000;

interface Traceable {
  /** Later actions have higher ones. */
  readonly id: number;
  toRecord(): TraceRecord;
}

/** Knows a run's open actions in this worker, and decides what reaches the disk and when. */
export class Tracer<Action extends Traceable = Traceable> {
  readonly #file: TraceFile | undefined;
  readonly #open = new Roster<Action>();
  /** The starts up to this id are on disk. */
  #lastWritten = 0;
  #ended: TraceRecord[] = [];
  #starts = 0;
  #isBusy = false;
  #timer: NodeJS.Timeout | undefined;

  /** With no run, nothing is written. */
  constructor(run: TracedRun | undefined) {
    this.#file = run && new TraceFile(run);
  }

  get open(): Action[] {
    return this.#open.list();
  }

  started(action: Action): Place<Action> {
    const place = this.#open.add(action);
    this.#timer ??= setTimeout(() => this.#tick(), FLUSH_MILLISECONDS).unref();
    if (++this.#starts <= EAGER_STARTS && !this.#isBusy) this.flush();
    return place;
  }

  /** An action that nobody has seen open, and that is not notable, leaves no line. */
  ended(place: Place<Action>, isNotable: boolean): void {
    this.#open.remove(place);
    if (isNotable || this.#isWritten(place.item)) this.#ended.push(place.item.toRecord());
  }

  flush(): void {
    const records = this.#ended;
    this.#ended = [];
    const unwritten = this.#open.list((action) => !this.#isWritten(action));
    for (const action of unwritten) records.push(action.toRecord());
    this.#file?.append(records, () =>
      this.open.filter((action) => this.#isWritten(action)).map((action) => action.toRecord()),
    );
    this.#lastWritten = unwritten.at(-1)?.id ?? this.#lastWritten;
  }

  #isWritten({ id }: Action): boolean {
    return id <= this.#lastWritten;
  }

  #tick(): void {
    this.#isBusy = this.#starts > BUSY_STARTS;
    this.#starts = 0;
    // A finished run's folder may have been deleted, and must not come back.
    if (!this.#open.isEmpty || this.#ended.length > 0) this.flush();
    this.#timer = this.#open.isEmpty ? undefined : this.#timer?.refresh();
  }
}
