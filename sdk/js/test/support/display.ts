import type { Display } from "@reprise/sdk";

/** A screen and a tab, in virtual time. */
export class FakeDisplay implements Display {
  readonly document = Object.assign(new EventTarget(), { hidden: false });
  #now = 1234.5;
  #callback: ((now: number) => void) | undefined;

  constructor(readonly hertz = 60) {}

  requestAnimationFrame(callback: (now: number) => void): number {
    this.#callback = callback;
    return 1;
  }

  cancelAnimationFrame(): void {
    this.#callback = undefined;
  }

  /** Timestamps are rounded to the millisecond, as some browsers round them. */
  refresh(): void {
    const callback = this.#callback;
    this.#callback = undefined;
    callback?.(Math.round(this.#now));
  }

  run(seconds: number): void {
    this.refresh();
    for (let shown = 0; shown < seconds * this.hertz; shown++) {
      this.#now += 1_000 / this.hertz;
      this.refresh();
    }
  }

  freeze(seconds: number): void {
    this.#now += seconds * 1_000;
  }

  hide(seconds: number): void {
    this.#setHidden(true);
    this.freeze(seconds);
    this.#setHidden(false);
  }

  #setHidden(hidden: boolean): void {
    this.document.hidden = hidden;
    this.document.dispatchEvent(new Event("visibilitychange"));
  }
}
