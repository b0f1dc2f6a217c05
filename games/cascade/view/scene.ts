// What `reprise_draw` in `game.ts` hands over. Cell 0 is at the bottom left.

export const STONE = 255;
const KINDS = ["fall", "fuse", "rise"] as const;
const HEAD_WORDS = 6;
const BEAT_HEAD_WORDS = 3;

export interface Beat {
  kind: (typeof KINDS)[number];
  chain: number;
  points: number;
  /** As the beat starts; for a rise, as it ends. */
  tiles: number[];
  /** How many cells each tile moves by. */
  shifts: number[];
}

export type Scene = ReturnType<typeof readScene>;

export function readScene(words: Int32Array) {
  const [columns = 0, rows = 0, gem = 0, nextGem = 0, untilRise = 0, wait = 0] = words;
  const cells = columns * rows;
  const bytes = (word: number) => new Int8Array(words.buffer, words.byteOffset + 4 * word, cells);
  const tilesAt = (word: number) => [...new Uint8Array(bytes(word))];

  const story: Beat[] = [];
  for (let at = HEAD_WORDS + cells / 4; at < words.length; at += BEAT_HEAD_WORDS + cells / 2) {
    const [kind = 0, chain = 0, points = 0] = words.subarray(at);
    const tiles = at + BEAT_HEAD_WORDS;
    const shifts = [...bytes(tiles + cells / 4)];
    story.push({ kind: KINDS[kind] ?? "fall", chain, points, tiles: tilesAt(tiles), shifts });
  }
  return { columns, rows, gem, nextGem, untilRise, wait, tiles: tilesAt(HEAD_WORDS), story };
}
