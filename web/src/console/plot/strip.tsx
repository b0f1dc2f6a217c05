import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { formatFrames } from "../../site/format.ts";
import { type Bits, type Column, differences, lane, type Span } from "./lanes.ts";

/** About two pixels each on a desktop. */
const COLUMNS = 400;
/** One press in ten seconds of an hour's tape still shows. */
const LEAST_HEIGHT = 0.12;

export interface Tapes {
  own: Bits;
  original?: Bits;
  /** The bits that get a lane. */
  used: number[];
  analog: number[];
  tickRate?: number;
}

interface Props {
  title: string;
  tapes: Tapes;
  span: Span;
  frame: number;
  /** The part of `span` to frame. */
  marked?: Span;
  seek(frame: number): void;
  children?: ComponentChildren;
}

/** A lane for each bit, over a span of frames. A bar's height is how long its bit was set. */
export function Strip({ title, tapes, span, frame, marked, seek, children }: Props) {
  const lanes = useMemo(() => <Lanes tapes={tapes} span={span} />, [tapes, span.from, span.frames]);
  const percent = (frames: number) => `${(100 * frames) / span.frames}%`;
  const point = ({ buttons, clientX, currentTarget, type }: PointerEvent) => {
    // Dragging in a strip that follows the position would run away under the pointer.
    if (buttons !== 1 || (type === "pointermove" && !marked)) return;
    const { left, width } = (currentTarget as HTMLElement).getBoundingClientRect();
    seek(span.from + Math.round(((clientX - left) / width) * span.frames));
  };

  return (
    <figure class="strip" aria-label={title} data-crowded={tapes.used.length > 8}>
      <figcaption>
        {title}
        {children}
      </figcaption>
      <div class="lanes">
        {lanes}
        <div class="over" onPointerDown={point} onPointerMove={point}>
          {marked && (
            <i
              class="marked"
              style={{ left: percent(marked.from), width: percent(marked.frames) }}
            />
          )}
          <i class="playhead" style={{ left: percent(frame - span.from) }} />
        </div>
      </div>
      <p class="axis">
        <span>{formatFrames(span.from, tapes.tickRate)}</span>
        <span>{formatFrames(span.from + span.frames, tapes.tickRate)}</span>
      </p>
    </figure>
  );
}

function Lanes({ tapes, span }: { tapes: Tapes; span: Span }) {
  const { own, original, used, analog, tickRate } = tapes;
  return (
    <>
      {used.map((bit) => (
        <div key={bit} class="lane">
          <span>bit {bit}</span>
          <Bars
            kind="own"
            columns={lane(own, bit, span, COLUMNS, analog.includes(bit) ? 0 : tickRate)}
          />
          {original && <Bars kind="original" columns={lane(original, bit, span, COLUMNS)} />}
        </div>
      ))}
      {original && (
        <div class="lane">
          <span>differs</span>
          <Bars kind="differs" columns={differences(own, original, span, COLUMNS)} />
        </div>
      )}
    </>
  );
}

function Bars({ kind, columns }: { kind: string; columns: Column[] }) {
  const bars = (quick: boolean) =>
    columns
      .map((column, at) => {
        if (column.held === 0 || column.quick !== quick) return "";
        return `M${at} 1h1V${(1 - Math.max(column.held, LEAST_HEIGHT)).toFixed(2)}h-1z`;
      })
      .join("");
  return (
    <svg
      class={kind}
      viewBox={`0 0 ${columns.length} 1`}
      preserveAspectRatio="none"
      aria-hidden="true"
    >
      <path d={bars(false)} />
      <path class="quick" d={bars(true)} />
    </svg>
  );
}
