export interface Place<Item> {
  readonly item: Item;
  before: Place<Item> | undefined;
  after: Place<Item> | undefined;
}

/**
 * Things that come and go by the thousand, in the order that they came. A `Set` would do, but V8 chains the tables that
 * it outgrows, and they keep what has left alive until a full collection: for a sample, its whole transcript.
 */
export class Roster<Item> {
  #last: Place<Item> | undefined;

  get isEmpty(): boolean {
    return this.#last === undefined;
  }

  add(item: Item): Place<Item> {
    const place = { item, before: this.#last, after: undefined };
    if (this.#last !== undefined) this.#last.after = place;
    return (this.#last = place);
  }

  /** Does nothing the second time. */
  remove(place: Place<Item>): void {
    const { before, after } = place;
    if (before !== undefined) before.after = after;
    if (after !== undefined) after.before = before;
    if (this.#last === place) this.#last = before;
    place.before = place.after = undefined;
  }

  /** All of them, or only the latest ones back to the first that `isWanted` refuses. */
  list(isWanted?: (item: Item) => boolean): Item[] {
    const items: Item[] = [];
    for (let place = this.#last; place && (isWanted?.(place.item) ?? true); place = place.before)
      items.push(place.item);
    return items.toReversed();
  }
}
