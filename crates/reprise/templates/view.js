// Input and picture. Only browsers run this file, so nothing in it can change a score.

/** The side of the module's square field. */
const FIELD = 1000;
const LEFT = 1;
const RIGHT = 2;
const KEYS = { ArrowLeft: LEFT, KeyA: LEFT, ArrowRight: RIGHT, KeyD: RIGHT };

export default function createView({ root }) {
  const canvas = root.appendChild(document.createElement("canvas"));
  Object.assign(canvas, { width: FIELD, height: FIELD });
  Object.assign(canvas.style, { width: "100%", height: "100%", objectFit: "contain" });
  const pen = canvas.getContext("2d");

  /** The bit of each key and finger that is down. */
  const held = new Map();
  addEventListener("keydown", ({ code }) => held.set(code, KEYS[code] ?? 0));
  addEventListener("keyup", ({ code }) => held.delete(code));
  addEventListener("pointerdown", ({ pointerId, clientX }) => {
    held.set(pointerId, clientX < innerWidth / 2 ? LEFT : RIGHT);
  });
  for (const lifted of ["pointerup", "pointercancel"]) {
    addEventListener(lifted, ({ pointerId }) => held.delete(pointerId));
  }
  addEventListener("blur", () => held.clear());

  function write(text, x, y, size, colour) {
    Object.assign(pen, { font: `bold ${size}px sans-serif`, fillStyle: colour });
    Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
    pen.fillText(text, x, y);
  }

  return {
    controls: [
      { keys: "← → or A D", action: "Move" },
      { device: "touch", keys: "Hold a side", action: "Move" },
    ],

    input: () => BigInt([...held.values()].reduce((all, bit) => all | bit, 0)),

    draw(game) {
      const [paddleX, paddleY, reach, ...stars] = game.scene();
      pen.fillStyle = "#141a3a";
      pen.fillRect(0, 0, FIELD, FIELD);
      pen.fillStyle = "#6ff3ff";
      pen.fillRect(paddleX - reach, paddleY, 2 * reach, 24);
      for (let at = 0; at < stars.length; at += 2) {
        write("★", stars[at], stars[at + 1] - 24, 72, "#ffd75e");
      }
      // At the end, the site shows the result in this place.
      if (!game.over) write(game.stat("score"), FIELD / 2, 70, 72, "#eef3ff");
      write("♥".repeat(Math.max(Number(game.stat("lives")), 0)), FIELD / 2, 965, 40, "#ff5f8a");
    },
  };
}
