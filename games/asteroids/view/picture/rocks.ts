import { type Rock, TURN } from "../scene.ts";
import { COLOURS, faded } from "./palette.ts";
import { neon, outline, type Pen, polar, sequence, wrapped } from "./pen.ts";

const LARGE_RADIUS = 15;
const ARRIVAL_FRAMES = 30;

interface Shape {
  edge: Path2D;
  facets: { path: Path2D; facing: number }[];
}

const shapes = new Map<number, Shape>();

export function drawRock(pen: Pen, rock: Rock, frame: number): void {
  const key = rock.radius * 256 + rock.look;
  const shape = shapes.get(key) ?? carve(rock);
  shapes.set(key, shape);
  const spin = rock.look + (rock.age * ((rock.look % 16) - 7.5)) / (50 * rock.radius);
  // Pieces burst out of their parent and the first rocks are there from the start; the rest warp in.
  const warpsIn = rock.radius === LARGE_RADIUS && rock.age < frame;
  const size = warpsIn ? 1 - (1 - Math.min(1, rock.age / ARRIVAL_FRAMES)) ** 3 : 1;

  wrapped(pen, rock, rock.radius + 3, () => {
    pen.rotate(spin);
    pen.scale(size, size);
    pen.fillStyle = "#0d1026";
    pen.fill(shape.edge);
    for (const { path, facing } of shape.facets) {
      const light = (1 - Math.sin(facing + spin + TURN / 8)) / 2;
      pen.fillStyle = faded(COLOURS.rock, 0.04 + 0.34 * light ** 2);
      pen.fill(path);
    }
    neon(pen, shape.edge, COLOURS.rock);
  });
}

function carve({ look, radius }: Rock): Shape {
  const random = sequence(look);
  const count = 6 + Math.floor(radius / 3);
  const corners = Array.from({ length: count }, (_, corner) =>
    polar(((corner + 0.6 * random()) / count) * TURN, radius * (0.86 + 0.26 * random())),
  );
  const peak = polar(random() * TURN, radius * 0.35);
  const facets = corners.map((from, corner) => {
    const to = corners[(corner + 1) % count] ?? from;
    const path = outline([peak.x, peak.y, from.x, from.y, to.x, to.y]);
    return { path, facing: Math.atan2(from.x - to.x, to.y - from.y) };
  });
  return { edge: outline(corners.flatMap(({ x, y }) => [x, y])), facets };
}
