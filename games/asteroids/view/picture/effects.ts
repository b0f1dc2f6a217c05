// Sparks, rings, floating words and shake. They belong to the view alone, so they may be random.

import { enemyKind, type GameEvent, type Point, power, type Ship, TURN } from "../scene.ts";
import { COLOURS } from "./palette.ts";
import { at, circle, glow, neon, type Pen, polar, write } from "./pen.ts";

const MOST_PARTICLES = 600;
const DRAG = 0.95;
/** Smaller awards come several times a second, and would bury the field in numbers. */
const NOTABLE_POINTS = 300;

interface Particle extends Point {
  velocity: Point;
  age: number;
  frames: number;
  /** Paints at the origin. Progress runs from 0 to 1 over the particle's life. */
  paint(pen: Pen, progress: number): void;
}

export class Effects {
  #particles: Particle[] = [];
  #shake = 0;

  /** How far the field is knocked out of place in this frame. */
  jolt(frame: number): Point {
    return polar(frame * 2.4, this.#shake);
  }

  reset(): void {
    this.#particles = [];
    this.#shake = 0;
  }

  advance(): void {
    this.#shake *= 0.88;
    for (const particle of this.#particles) {
      particle.x += particle.velocity.x;
      particle.y += particle.velocity.y;
      particle.velocity.x *= DRAG;
      particle.velocity.y *= DRAG;
      particle.age++;
    }
    this.#particles = this.#particles.filter(({ age, frames }) => age < frames);
  }

  exhaust(ship: Ship): void {
    const tail = polar(ship.heading, -5);
    const velocity = polar(ship.heading + (Math.random() - 0.5) * 0.6, -0.9);
    this.#spark({ x: ship.x + tail.x, y: ship.y + tail.y }, velocity, COLOURS.flame, 18);
  }

  show(event: GameEvent): void {
    const { value } = event;
    switch (event.happening) {
      case "rockBroke":
        this.#explode(event, COLOURS.rock, value);
        break;
      case "enemyHit":
        this.#explode(event, COLOURS.text, 4);
        break;
      case "enemyDied":
        this.#explode(event, COLOURS[enemyKind(value)], 16);
        break;
      case "bossDied":
        this.#explode(event, COLOURS.boss, 60);
        this.#explode(event, COLOURS.flame, 36);
        break;
      case "shipDied":
        this.#explode(event, COLOURS.ship, 40);
        this.#explode(event, COLOURS.flame, 20);
        break;
      case "shieldBroke":
        this.#explode(event, COLOURS.shield, 20);
        break;
      case "arrived":
        this.#ring(event, COLOURS.bolt, value + 30, value);
        break;
      case "respawned":
        this.#ring(event, COLOURS.ship, 50, 8);
        break;
      case "nova":
        this.#ring(event, COLOURS.nova, 5, 300);
        break;
      case "collected":
        this.#ring(event, COLOURS[power(value)], 5, 22);
        this.#float(event, power(value).toUpperCase(), COLOURS[power(value)]);
        break;
      case "extraLife":
        this.#float({ x: event.x, y: event.y + 18 }, "+1 SHIP", COLOURS.life);
        break;
      case "scored":
        if (value >= NOTABLE_POINTS) this.#float(event, `+${value}`, COLOURS.text);
        break;
    }
  }

  draw(pen: Pen): void {
    for (const particle of this.#particles) {
      const progress = particle.age / particle.frames;
      at(pen, particle, () => {
        pen.globalAlpha = 1 - progress ** 2;
        particle.paint(pen, progress);
      });
    }
  }

  #explode(place: Point, colour: string, size: number): void {
    this.#shake = Math.max(this.#shake, (size - 8) / 10);
    this.#add(place, 14, (pen, progress) => glow(pen, colour, size * (2.2 - progress)));
    if (size > 12) this.#ring(place, colour, size / 3, size * 1.6);
    for (let spark = 0; spark < size * 1.5; spark++) {
      const velocity = polar(Math.random() * TURN, (0.15 + Math.random()) * Math.sqrt(size) * 0.42);
      this.#spark(place, velocity, colour, 18 + Math.random() * (16 + size));
    }
  }

  #spark(place: Point, velocity: Point, colour: string, frames: number): void {
    const paint = (pen: Pen) => {
      pen.strokeStyle = colour;
      pen.lineWidth = 0.55;
      pen.beginPath();
      pen.moveTo(0, 0);
      pen.lineTo(-2.5 * velocity.x, -2.5 * velocity.y);
      pen.stroke();
    };
    this.#add(place, frames, paint, velocity);
  }

  #ring(place: Point, colour: string, from: number, to: number): void {
    this.#add(place, 28, (pen, progress) => {
      pen.globalAlpha = 0.8 * (1 - progress);
      neon(pen, circle(to + (from - to) * (1 - progress) ** 2), colour);
    });
  }

  #float(place: Point, text: string, colour: string): void {
    const paint = (pen: Pen) => write(pen, text, { x: 0, y: -8 }, 6, colour);
    this.#add(place, 55, paint, { x: 0, y: -0.4 });
  }

  #add({ x, y }: Point, frames: number, paint: Particle["paint"], velocity = { x: 0, y: 0 }): void {
    if (this.#particles.length >= MOST_PARTICLES) return;
    this.#particles.push({ x, y, velocity, age: 0, frames, paint });
  }
}
