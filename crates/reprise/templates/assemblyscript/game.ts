// The simulation. The server runs it too, so it may depend on nothing but the seed, the rules and
// the inputs: no `Date`, no `Math.random` and no `console`.

/** The side of the square field. */
const FIELD = 1000;
const PADDLE_Y = 900;
const PADDLE_REACH = 100;
const PADDLE_SPEED = 16;
const STARS = 3;
const POINTS_PER_STAR = 10;

const LEFT = 1;
const RIGHT = 2;

class Star {
  x: i32 = FIELD / 10 + randomBelow((FIELD * 8) / 10);
  constructor(public y: i32) {}
}

let random: u64 = 0;
let paddle = FIELD / 2;
const stars: Star[] = [];
let caught = 0;
let score: i64 = 0;
let lives: i64 = 0;

function randomBelow(bound: i32): i32 {
  random = random * ((u64(0x5851f42d) << 32) | 0x4c957f2d) + 1;
  return i32(random >> 33) % bound;
}

export function reprise_rule(index: i32, value: i64): void {
  if (index === 0) lives = value;
}

export function reprise_init(seed: u64): void {
  random = seed;
  for (let nth = 0; nth < STARS; nth++) stars.push(new Star((-nth * PADDLE_Y) / STARS));
}

/** Plays one frame, and says whether it ended the game. */
export function reprise_step(input: u64): bool {
  if (input & LEFT) paddle -= PADDLE_SPEED;
  if (input & RIGHT) paddle += PADDLE_SPEED;
  paddle = min(max(paddle, 0), FIELD);

  const fall = 4 + caught / 6;
  for (let nth = 0; nth < stars.length; nth++) {
    const star = stars[nth];
    star.y += fall;
    if (star.y < PADDLE_Y) continue;
    if (abs(star.x - paddle) <= PADDLE_REACH) {
      caught += 1;
      score += POINTS_PER_STAR;
    } else {
      lives -= 1;
    }
    stars[nth] = new Star(0);
  }
  return lives <= 0;
}

export function reprise_stat(index: i32): i64 {
  return index === 0 ? score : lives;
}

const scene = new StaticArray<i32>(1024);

/**
 * The address of a length, and then that many words: what `game.scene()` gives `view.js`. They are
 * the paddle's x, y and reach, and then each star's x and y.
 */
export function reprise_draw(): usize {
  let length = 0;
  scene[++length] = paddle;
  scene[++length] = PADDLE_Y;
  scene[++length] = PADDLE_REACH;
  for (let nth = 0; nth < stars.length; nth++) {
    scene[++length] = stars[nth].x;
    scene[++length] = stars[nth].y;
  }
  scene[0] = length;
  return changetype<usize>(scene);
}
