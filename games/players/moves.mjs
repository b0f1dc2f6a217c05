// The next input of a scripted player of Drift or Cascade, from the scene that its view sees.

/** Steers at a gate some way ahead, and drifts through the tighter bends. */
function drift(words) {
  const [HEAD, GATE] = [19, 5];
  const [x, y, vx, vy, hx, hy] = [...words.subarray(5, 11)].map((word) => word / 1000);
  const gate = (ahead) => words.subarray(HEAD + ((words[14] + ahead) % words[18]) * GATE);
  const angle = (ax, ay, bx, by) => Math.atan2(ay * bx - ax * by, ax * bx + ay * by);
  const [targetX, targetY] = gate(8);
  const turn = angle(vx + 40 * hx, vy + 40 * hy, targetX / 1000 - x, targetY / 1000 - y);
  const bend = angle(...gate(1).subarray(2, 4), ...gate(9).subarray(2, 4));
  const steering = Math.round(127 * Math.max(-1, Math.min(1, 3 * turn)));
  return (steering & 255) | (Math.abs(bend) > 0.45 ? 256 : 0);
}

/** Drops beside the most of its like, and otherwise low. */
function cascade(words) {
  const [columns, rows, gem] = words;
  const tiles = new Uint8Array(words.buffer, words.byteOffset + 24, columns * rows);
  const at = (column, row) => (column >= 0 && column < columns ? tiles[row * columns + column] : 0);
  const worths = Array.from({ length: columns }, (_, column) => {
    let row = 0;
    while (at(column, row)) row++;
    const touching = [at(column - 1, row), at(column + 1, row), at(column, row - 1)];
    return 4 * touching.filter((tile) => tile === gem).length - row - (row >= rows - 2 ? 9 : 0);
  });
  return worths.indexOf(Math.max(...worths));
}

export const PLAYERS = { drift, cascade };
