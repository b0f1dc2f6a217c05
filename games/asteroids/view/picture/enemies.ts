import type { Enemy, EnemyKind, Projectile } from "../scene.ts";
import { COLOURS } from "./palette.ts";
import { circle, glow, neon, outline, type Pen, star, wrapped } from "./pen.ts";

/** An enemy's core swells for this long before it fires. */
const WARNING_FRAMES = 30;
/** A fading bolt is still deadly, so it stays plain to see. */
const FAINTEST_BOLT = 0.45;

const DART = outline([5.5, 0, -1, 1.6, -4, 4.2, -2.6, 0, -4, -4.2, -1, -1.6]);
const SAUCER = new Path2D("M-7 .5-3-1.8H3L7 .5 3 3.2H-3ZM-7 .5H7M-2.8-1.8A2.9 2.9 0 0 1 2.8-1.8");
const BURR = star(8, 7.6, 5);
const HULL = star(6, 21, 15);
const DECK = star(3, 12, 12);
const BOLT_CORE = circle(0.8);
const BOLT_RIM = circle(1.4);

type Painter = (pen: Pen, enemy: Enemy, frame: number) => void;

const PAINTERS: Record<EnemyKind, Painter> = {
  seeker(pen, { dx, dy }) {
    pen.rotate(Math.atan2(dy, dx));
    neon(pen, DART, COLOURS.seeker, 0.35);
  },
  gunner(pen, enemy) {
    pen.rotate(enemy.dx * 0.4);
    neon(pen, SAUCER, COLOURS.gunner, 0.25);
    glow(pen, COLOURS.text, 8 * charge(enemy));
  },
  pulsar(pen, enemy, frame) {
    pen.rotate(frame / 40);
    neon(pen, BURR, COLOURS.pulsar, 0.2);
    neon(pen, circle(1.6 + 2.4 * charge(enemy)), COLOURS.text, 0.3 + 0.7 * charge(enemy));
  },
  boss(pen, _, frame) {
    pen.rotate(frame / 120);
    neon(pen, HULL, COLOURS.boss, 0.18);
    pen.rotate(-frame / 45);
    neon(pen, DECK, COLOURS.gunner, 0.16);
    glow(pen, COLOURS.flame, 14);
    neon(pen, circle(4.5 + Math.sin(frame / 9)), COLOURS.flame, 0.7);
  },
};

export function drawEnemy(pen: Pen, enemy: Enemy, frame: number): void {
  const aura = enemy.radius * 2.6;
  wrapped(pen, enemy, aura, () => {
    glow(pen, COLOURS[enemy.kind], aura);
    PAINTERS[enemy.kind](pen, enemy, frame);
  });
}

export function drawBolt(pen: Pen, bolt: Projectile): void {
  wrapped(pen, bolt, 6, () => {
    pen.globalAlpha = Math.min(1, FAINTEST_BOLT + bolt.framesLeft / 30);
    glow(pen, COLOURS.bolt, 6);
    pen.fillStyle = COLOURS.bolt;
    pen.fill(BOLT_RIM);
    pen.fillStyle = COLOURS.text;
    pen.fill(BOLT_CORE);
  });
}

function charge({ actsIn }: Enemy): number {
  return Math.max(0, 1 - actsIn / WARNING_FRAMES);
}
