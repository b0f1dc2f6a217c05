// What the last move did, beat by beat, for the view to act out.

import { CELLS, COLUMNS, copyTiles } from "./well";

export enum Beat {
  Fall = 0,
  Fuse = 1,
  Rise = 2,
}

/** A fusion takes at least two tiles away, and a fall follows each. */
const MOST_BEATS = CELLS + COLUMNS + 3;
/** Its kind, the chain and the points; then each cell's tile; then how many cells it moves by. */
const HEAD_BYTES = 12;
const BEAT_BYTES = HEAD_BYTES + 2 * CELLS;
export const MOST_STORY_WORDS = (MOST_BEATS * BEAT_BYTES) / 4;

const story = memory.data(MOST_BEATS * BEAT_BYTES, 8);
let end: usize = story;

export function forget(): void {
  end = story;
}

/** Starts a beat from the well as it is. */
export function begin(kind: Beat, chain: i32): void {
  store<i32>(end, kind);
  store<i32>(end, chain, 4);
  store<i32>(end, 0, 8);
  copyTiles(end + HEAD_BYTES);
  end += BEAT_BYTES;
  for (let at = end - CELLS; at < end; at += 8) store<u64>(at, 0);
}

export function moved(from: i32, to: i32): void {
  store<i8>(end - CELLS + from, to - from);
}

export function scored(points: i32): void {
  store<i32>(end - BEAT_BYTES, points, 8);
}

/** Returns the address after the copy. */
export function copyStory(to: usize): usize {
  memory.copy(to, story, end - story);
  return to + end - story;
}
