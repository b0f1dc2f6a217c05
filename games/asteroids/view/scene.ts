// Reads the words that `src/draw.rs` writes. Lengths become cells, and fractions become 0 to 1.

/** The side of the field, in cells. Its centre is the origin. */
export const FIELD = 256;
export const TURN = 2 * Math.PI;

const UNITS_PER_CELL = 256;
const RECORD_WORDS = 8;

const RECORDS = ["rock", "enemy", "shot", "bolt", "pickup", "event"] as const;
const ENEMIES = ["seeker", "gunner", "pulsar", "boss"] as const;
const POWERS = ["shield", "spread", "rapid", "nova", "life"] as const;
const HAPPENINGS = [
  "fired",
  "enemyFired",
  "arrived",
  "rockBroke",
  "enemyHit",
  "enemyDied",
  "bossDied",
  "collected",
  "nova",
  "shieldBroke",
  "shipDied",
  "respawned",
  "extraLife",
  "waveBegan",
  "scored",
] as const;

export type EnemyKind = (typeof ENEMIES)[number];
export type Power = (typeof POWERS)[number];

export interface Point {
  x: number;
  y: number;
}

export interface Body extends Point {
  dx: number;
  dy: number;
  radius: number;
}

export interface Ship extends Point {
  heading: number;
  alive: boolean;
  shielded: boolean;
  safeFrames: number;
}

export type Rock = Body & { look: number; age: number };
export type Enemy = Body & { kind: EnemyKind; actsIn: number };
export type Projectile = Body & { framesLeft: number };
export type Pickup = Projectile & { power: Power };
export type GameEvent = Point & { happening: (typeof HAPPENINGS)[number]; value: number };

export interface Status {
  lives: number;
  multiplier: number;
  towardsNextMultiplier: number;
  spread: number;
  rapid: number;
  wave: number;
  waveAge: number;
  bossHealth: number;
}

export interface Scene {
  ship: Ship;
  status: Status;
  rocks: Rock[];
  enemies: Enemy[];
  shots: Projectile[];
  bolts: Projectile[];
  pickups: Pickup[];
  events: GameEvent[];
}

export const enemyKind = (index: number): EnemyKind => named(ENEMIES, index);
export const power = (index: number): Power => named(POWERS, index);

export function readScene(words: Int32Array): Scene {
  let at = 0;
  const word = () => words[at++] ?? 0;
  const cells = () => word() / UNITS_PER_CELL;
  const fraction = () => word() / 1000;

  const ship = {
    x: cells(),
    y: cells(),
    heading: (word() / 256) * TURN,
    alive: word() !== 0,
    shielded: word() !== 0,
    safeFrames: word(),
  };
  const status = {
    lives: word(),
    multiplier: word(),
    towardsNextMultiplier: fraction(),
    spread: fraction(),
    rapid: fraction(),
    wave: word(),
    waveAge: word(),
    bossHealth: fraction(),
  };
  const lists = { rocks: [], enemies: [], shots: [], bolts: [], pickups: [], events: [] };
  const scene: Scene = { ship, status, ...lists };

  while (at + RECORD_WORDS <= words.length) {
    const record = named(RECORDS, word());
    const body = { x: cells(), y: cells(), dx: cells(), dy: cells(), radius: word() };
    add(scene, record, body, word(), word());
  }
  return scene;
}

function add(scene: Scene, record: (typeof RECORDS)[number], body: Body, a: number, b: number) {
  switch (record) {
    case "rock":
      return scene.rocks.push({ ...body, look: a, age: b });
    case "enemy":
      return scene.enemies.push({ ...body, kind: enemyKind(a), actsIn: b });
    case "shot":
      return scene.shots.push({ ...body, framesLeft: b });
    case "bolt":
      return scene.bolts.push({ ...body, framesLeft: b });
    case "pickup":
      return scene.pickups.push({ ...body, power: power(a), framesLeft: b });
    case "event":
      return scene.events.push({ ...body, happening: named(HAPPENINGS, a), value: b });
  }
}

function named<Name>(names: readonly Name[], index: number): Name {
  const name = names[index];
  if (name === undefined) throw new RangeError(`the scene has ${index} for one of ${names}`);
  return name;
}
