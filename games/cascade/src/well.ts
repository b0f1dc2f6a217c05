// The grid. Cell 0 is at the bottom left, and rows follow each other upwards.

export const COLUMNS = 6;
/** The last is above the rim: the game ends when something stays there. */
export const ROWS = 8;
export const CELLS = COLUMNS * ROWS;

export const EMPTY = 0;
/** Anything between is a gem of that rank. */
export const STONE = 255;

const cells = memory.data(CELLS);

export function tileAt(cell: i32): i32 {
  return load<u8>(cells + cell);
}

export function setTile(cell: i32, tile: i32): void {
  store<u8>(cells + cell, tile);
}

export function copyTiles(to: usize): void {
  for (let at = 0; at < CELLS; at += 8) store<u64>(to + at, load<u64>(cells + at));
}

/** A set of cells has a bit for each. */
export function only(cell: i32): u64 {
  return u64(1) << cell;
}

export function lowest(set: u64): i32 {
  return i32(ctz(set));
}

const ALL: u64 = (u64(1) << CELLS) - 1;
const BOTTOM_ROW: u64 = (u64(1) << COLUMNS) - 1;
const LEFT_COLUMN: u64 = ALL / BOTTOM_ROW;

/** The cells of a set, and those that touch them. */
export function around(set: u64): u64 {
  const sideways = ((set & ~LEFT_COLUMN) >> 1) | ((set << 1) & ~LEFT_COLUMN);
  return (set | sideways | (set << COLUMNS) | (set >> COLUMNS)) & ALL;
}

/** The cells that hold the same as `cell`, and are joined to it. */
export function groupAt(cell: i32): u64 {
  const tile = tileAt(cell);
  let group = only(cell);
  let seen = group;
  for (let edge = around(group) & ~seen; edge; edge = around(group) & ~seen) {
    const next = lowest(edge);
    seen |= only(next);
    if (tileAt(next) === tile) group |= only(next);
  }
  return group;
}

export function overflows(): bool {
  for (let cell = CELLS - COLUMNS; cell < CELLS; cell++) if (tileAt(cell) !== EMPTY) return true;
  return false;
}
