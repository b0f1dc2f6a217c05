import type { Manifest, Replay } from "@reprise/sdk";
import { useMemo, useState } from "preact/hooks";
import { counted } from "../format.ts";
import { Bits } from "./lanes.ts";
import { Strip, type Tapes } from "./strip.tsx";

const ZOOM_SECONDS = [2, 6, 30];
const ZOOM_MOVES = [20, 60, 300];

interface Props {
  manifest: Manifest;
  replay: Replay;
  /** The run that it is said to copy. */
  original?: Replay;
  /** Where a flag's evidence begins. */
  suspect?: number;
  frame: number;
  seek(frame: number): void;
}

/** A run's inputs over time: all of it, and a close-up that follows the replay. */
export function InputPlot({ manifest, replay, original, suspect, frame, seek }: Props) {
  const { tick_rate, input_bits } = manifest;
  const tapes = useMemo(() => tapesOf(manifest, replay, original), [replay, original]);
  const zooms = tick_rate ? ZOOM_SECONDS : ZOOM_MOVES;
  const [zoom, setZoom] = useState(1);

  const whole = { from: 0, frames: Math.max(replay.frames, original?.frames ?? 0, 1) };
  const frames = Math.min((zooms[zoom] ?? 1) * (tick_rate ?? 1), whole.frames);
  const page = Math.floor(Math.min(frame, Math.max(replay.frames - 1, 0)) / frames);
  const near = { from: page * frames, frames };
  const unused = input_bits - tapes.used.length;

  return (
    <section class="panel plot" aria-label="Inputs">
      <header>
        <h2>Inputs</h2>
        <ul class="key">
          <li class="own">
            <bdi>{replay.player.name}</bdi>
          </li>
          {original && (
            <li class="original">
              <bdi>{original.player.name}</bdi>, earlier
            </li>
          )}
          {tick_rate && <li class="quick">15 or more presses a second</li>}
        </ul>
        {suspect !== undefined && (
          <button type="button" class="link" onClick={() => seek(suspect)}>
            Go to the flagged presses
          </button>
        )}
      </header>
      {tapes.used.length > 0 && (
        <>
          <Strip title="Whole run" {...{ tapes, frame, seek }} span={whole} marked={near} />
          <Strip title="Close-up" {...{ tapes, frame, seek }} span={near}>
            <fieldset class="speeds" aria-label="Width of the close-up">
              {zooms.map((width, at) => (
                <button
                  key={width}
                  type="button"
                  aria-pressed={at === zoom}
                  onClick={() => setZoom(at)}
                >
                  {width} {tick_rate ? "s" : "moves"}
                </button>
              ))}
            </fieldset>
          </Strip>
        </>
      )}
      {unused > 0 && <p>{counted(unused, "bit was", "bits were")} never set.</p>}
    </section>
  );
}

function tapesOf(manifest: Manifest, replay: Replay, earlier?: Replay): Tapes {
  const bitsOf = ({ tape, frames }: Replay) => new Bits(tape, frames, manifest.input_bits);
  const [own, original] = [bitsOf(replay), earlier && bitsOf(earlier)];
  const all = Array.from({ length: manifest.input_bits }, (_, bit) => bit);
  const used = all.filter((bit) => own.isUsed(bit) || original?.isUsed(bit));
  return { own, original, used, analog: manifest.analog_bits ?? [], tickRate: manifest.tick_rate };
}
