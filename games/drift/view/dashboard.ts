import type { Game } from "@reprise/sdk";
import { clamp, type Point, type Surface } from "../../shared/surface.ts";
import { CHARGE_COLOURS } from "./car.ts";
import { BOOST_LEVELS, FRAMES_PER_SECOND, type Race, type Track } from "./scene.ts";

const [TEXT, DIM, ACCENT] = ["#f4ecff", "#c3b4f0", "#ffe45c"];

function clock(ms: number): string {
  return `${Math.floor(ms / 60_000)}:${((ms % 60_000) / 1000).toFixed(3).padStart(6, "0")}`;
}

export function drawDashboard(
  surface: Surface,
  game: Game,
  race: Race,
  track: Track,
  steering: number,
) {
  const { width, height } = surface;
  const unit = clamp(Math.min(width, height) / 30, 11, 24);
  const lap = Math.min(race.lapsDone + 1, race.laps);
  surface.write(clock(Number(game.stat("time_ms"))), [unit, 1.8 * unit], 1.9 * unit, TEXT, "left");
  surface.write(`LAP ${lap}/${race.laps}`, [unit, 3.5 * unit], unit, DIM, "left");
  if (race.lapsDone > 0) {
    const colour = race.lastLapMs === Number(game.stat("best_lap_ms")) ? ACCENT : DIM;
    surface.write(`LAST ${clock(race.lastLapMs)}`, [unit, 4.8 * unit], unit, colour, "left");
  }
  const speed = String(Math.round(Math.hypot(...race.velocity) * 3.6));
  surface.write(
    speed,
    [width - unit, height - 2.8 * unit],
    2.2 * unit,
    race.boostFrames ? ACCENT : TEXT,
    "right",
  );
  surface.write("km/h", [width - unit, height - 1.2 * unit], unit, DIM, "right");

  drawMap(surface, race, track, [width - 4 * unit, 4 * unit], unit / 58);
  drawGauges(surface, race, steering, unit);

  const call = race.frame < 0 ? Math.ceil(-race.frame / FRAMES_PER_SECOND) : "GO";
  if (game.frame > 0 && race.frame < FRAMES_PER_SECOND * 0.7) {
    surface.write(String(call), [width / 2, height * 0.27], 6 * unit, TEXT);
  }
}

function drawMap(surface: Surface, race: Race, { gates }: Track, [x, y]: Point, scale: number) {
  const { pen } = surface;
  const mean = (axis: 0 | 1) =>
    gates.reduce((sum, { centre }) => sum + centre[axis], 0) / gates.length;
  const [east, north] = [mean(0), mean(1)];
  const place = (at: Point): Point => [x + (at[0] - east) * scale, y - (at[1] - north) * scale];
  pen.beginPath();
  surface.outline(gates.map(({ centre }) => place(centre)));
  Object.assign(pen, { strokeStyle: "#f4ecffb0", lineWidth: 10 * scale });
  pen.stroke();
  pen.beginPath();
  pen.arc(...place(race.position), 17 * scale, 0, 2 * Math.PI);
  pen.fillStyle = ACCENT;
  pen.fill();
}

/** The drift's charge, and under it the wheel. */
function drawGauges({ pen, width, height }: Surface, race: Race, steering: number, unit: number) {
  const [middle, reach] = [width / 2, 4.5 * unit];
  const cell = (2 * reach) / BOOST_LEVELS;
  for (let level = 0; level < BOOST_LEVELS; level++) {
    const bar = (colour: string, share: number) => {
      pen.fillStyle = colour;
      pen.fillRect(
        middle - reach + level * cell + 2,
        height - 2.5 * unit,
        (cell - 4) * share,
        unit / 2,
      );
    };
    bar("#ffffff24", 1);
    bar(CHARGE_COLOURS[Math.floor(race.charge)] ?? TEXT, clamp(race.charge - level, 0, 1));
  }
  pen.fillStyle = "#ffffff40";
  pen.fillRect(middle - reach, height - 1.2 * unit - 1, 2 * reach, 2);
  pen.fillStyle = TEXT;
  pen.fillRect(middle + steering * reach - 2, height - 1.55 * unit, 4, 0.7 * unit);
}
