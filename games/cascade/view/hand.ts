import { clamp } from "../../shared/surface.ts";

const STEPS: Record<string, number> = { ArrowLeft: -1, KeyA: -1, ArrowRight: 1, KeyD: 1 };
const DROP = ["Space", "ArrowDown", "KeyS"];

interface Well {
  readonly columns: number;
  /** The column at a distance from the stage's left edge, which may lie outside the well. */
  columnAt(x: number): number;
}

/** Chooses a column, by key or by pointer. */
export class Hand {
  column = 2;
  #drops: number[] = [];

  constructor(well: Well, signal: AbortSignal) {
    const aim = (column: number) => {
      this.column = clamp(column, 0, well.columns - 1);
    };
    const drop = () => this.#drops.push(this.column);
    let isPressed = false;

    const onKey = ({ code, repeat, ctrlKey, metaKey, altKey }: KeyboardEvent) => {
      if (ctrlKey || metaKey || altKey) return;
      const digit = Number(/^(?:Digit|Numpad)(\d)$/.exec(code)?.[1]);
      const isColumn = digit >= 1 && digit <= well.columns;
      aim(isColumn ? digit - 1 : this.column + (STEPS[code] ?? 0));
      if (!repeat && (isColumn || DROP.includes(code))) drop();
    };
    const onPointer = ({ type, clientX, button }: PointerEvent) => {
      const column = well.columnAt(clientX);
      aim(column);
      if (type === "pointerdown") isPressed = button === 0;
      // Letting go beside the well takes the move back.
      if (type === "pointerup" && isPressed && column === this.column) drop();
      if (type === "pointerup") isPressed = false;
    };
    addEventListener("keydown", onKey, { signal });
    for (const type of ["pointerdown", "pointermove", "pointerup"] as const) {
      addEventListener(type, onPointer, { signal });
    }
  }

  take(): bigint | undefined {
    const column = this.#drops.shift();
    return column === undefined ? undefined : BigInt(column);
  }

  forget(): void {
    this.#drops = [];
  }
}
