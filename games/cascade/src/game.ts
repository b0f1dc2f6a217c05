// The rules, and the module's exports. A frame is a move, and its input is a column.

import { Beat, begin, copyStory, forget, MOST_STORY_WORDS, moved, scored } from "./story";
import {
  around,
  CELLS,
  COLUMNS,
  copyTiles,
  EMPTY,
  groupAt,
  lowest,
  only,
  overflows,
  ROWS,
  STONE,
  setTile,
  tileAt,
} from "./well";

const GEMS_TO_FUSE = 3;
/** The moves before the floor first rises, and the fewest between two rises. */
const FIRST_WAIT = 16;
const SHORTEST_WAIT = 4;
/** Three times the points for each rank, up to here, so that a beat's points fit in 32 bits. */
const TOP_RANK = 12;

let random: u64 = 0;
let gem = 0;
let nextGem = 0;
let wait = FIRST_WAIT;
let untilRise = FIRST_WAIT;
let chain = 0;

let score: i64 = 0;
let bestGem = 1;
let longestChain = 0;
let moves = 0;

/** Better gems join the deal as the player makes still better ones. */
function deal(): i32 {
  random = random * ((u64(0x5851f42d) << 32) | 0x4c957f2d) + 1;
  return 1 + i32(((random >> 32) * max(3, bestGem - 2)) >> 32);
}

/** Closes the gaps, and returns where the cells of `marked` and all that fell are now. */
function fall(marked: u64): u64 {
  let changed: u64 = 0;
  let begun = false;
  for (let column = 0; column < COLUMNS; column++) {
    let floor = column;
    for (let cell = column; cell < CELLS; cell += COLUMNS) {
      const tile = tileAt(cell);
      if (tile === EMPTY) continue;
      if (cell !== floor) {
        if (!begun) begin(Beat.Fall, chain);
        begun = true;
        moved(cell, floor);
        setTile(floor, tile);
        setTile(cell, EMPTY);
      }
      if (cell !== floor || marked & only(cell)) changed |= only(floor);
      floor += COLUMNS;
    }
  }
  return changed;
}

/** Fuses each group that has a changed cell, into that cell. Returns the cells that are new. */
function fuse(changed: u64): u64 {
  let fused: u64 = 0;
  let targets: u64 = 0;
  let points = 0;
  for (let left = changed; left; ) {
    const target = lowest(left);
    const group = groupAt(target);
    left &= ~group;
    const rank = tileAt(target);
    if (rank === STONE || i32(popcnt(group)) < GEMS_TO_FUSE) continue;
    if (!fused) begin(Beat.Fuse, ++chain);
    fused |= group;
    targets |= only(target);
    points += i32(popcnt(group)) * 3 ** (rank - 1) * 5 * min(chain, 10);
    for (let rest = group; rest; rest &= rest - 1) moved(lowest(rest), target);
  }
  if (!fused) return 0;
  scored(points);
  score += points;
  longestChain = max(longestChain, chain);

  let made = targets;
  for (let rest = around(fused); rest; rest &= rest - 1) {
    const cell = lowest(rest);
    if (targets & only(cell)) {
      setTile(cell, min(tileAt(cell) + 1, TOP_RANK));
      bestGem = max(bestGem, tileAt(cell));
    } else if (fused & only(cell)) {
      setTile(cell, EMPTY);
    } else if (tileAt(cell) === STONE) {
      setTile(cell, deal());
      made |= only(cell);
    }
  }
  return made;
}

function rise(): void {
  for (let cell = CELLS - 1; cell >= COLUMNS; cell--) setTile(cell, tileAt(cell - COLUMNS));
  for (let cell = 0; cell < COLUMNS; cell++) setTile(cell, STONE);
  begin(Beat.Rise, 0);
  wait = max(wait - 1, SHORTEST_WAIT);
  untilRise = wait;
}

export function reprise_init(seed: u64): void {
  random = seed;
  for (let cell = 0; cell < COLUMNS; cell++) setTile(cell, STONE);
  gem = deal();
  nextGem = deal();
}

/** An input past the last column means the last. */
export function reprise_step(input: u64): bool {
  const top = CELLS - COLUMNS + min(i32(input & 7), COLUMNS - 1);
  forget();
  chain = 0;
  moves++;
  setTile(top, gem);
  for (let changed = only(top); changed; ) changed = fuse(fall(changed));
  gem = nextGem;
  nextGem = deal();
  if (--untilRise === 0 && !overflows()) rise();
  return overflows();
}

export function reprise_stat(index: i32): i64 {
  if (index === 0) return score;
  if (index === 1) return bestGem;
  return index === 2 ? longestChain : moves;
}

const HEAD_WORDS = 6;
const scene = memory.data(4 * (1 + HEAD_WORDS + MOST_STORY_WORDS) + CELLS, 4);

/** A length, and then the words that `view/scene.ts` reads. */
export function reprise_draw(): usize {
  store<i32>(scene, COLUMNS, 4);
  store<i32>(scene, ROWS, 8);
  store<i32>(scene, gem, 12);
  store<i32>(scene, nextGem, 16);
  store<i32>(scene, untilRise, 20);
  store<i32>(scene, wait, 24);
  const tiles = scene + 4 * (1 + HEAD_WORDS);
  copyTiles(tiles);
  store<i32>(scene, i32(copyStory(tiles + CELLS) - scene) / 4 - 1);
  return scene;
}
