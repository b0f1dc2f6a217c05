/** Past this, more pixels cost frames and show nothing. */
const MOST_PIXELS_PER_POINT = 2;

export type Point = readonly [x: number, y: number];

/** A canvas that fills the stage, drawn on in CSS pixels. */
export class Surface {
  readonly pen: CanvasRenderingContext2D;
  width = 0;
  height = 0;

  constructor(root: HTMLElement) {
    const canvas = root.appendChild(document.createElement("canvas"));
    Object.assign(canvas.style, { display: "block", width: "100%", height: "100%" });
    const pen = canvas.getContext("2d", { alpha: false });
    if (!pen) throw new Error("this browser cannot draw on a canvas");
    this.pen = pen;
  }

  /** Follows the stage's size, and says whether there is any room to draw in. */
  begin(): boolean {
    const { canvas } = this.pen;
    const ratio = Math.min(devicePixelRatio, MOST_PIXELS_PER_POINT);
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    const [width, height] = [Math.round(this.width * ratio), Math.round(this.height * ratio)];
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    this.pen.setTransform(ratio, 0, 0, ratio, 0, 0);
    this.pen.lineJoin = "round";
    return width > 0 && height > 0;
  }

  /** Adds a closed shape to the path. */
  outline(points: readonly Point[]): void {
    const [first] = points;
    if (!first) return;
    this.pen.moveTo(...first);
    for (const point of [...points.slice(1), first]) this.pen.lineTo(...point);
  }

  fill(style: string | CanvasGradient, ...shapes: (readonly Point[])[]): void {
    this.pen.beginPath();
    for (const shape of shapes) this.outline(shape);
    this.pen.fillStyle = style;
    this.pen.fill();
  }

  /** Even steps of colour, from one height down to another. */
  gradient(top: number, bottom: number, ...colours: string[]): CanvasGradient {
    const gradient = this.pen.createLinearGradient(0, top, 0, bottom);
    for (const [nth, colour] of colours.entries()) {
      gradient.addColorStop(nth / (colours.length - 1), colour);
    }
    return gradient;
  }

  write(
    text: string,
    [x, y]: Point,
    size: number,
    colour: string,
    align: CanvasTextAlign = "center",
  ) {
    // Browsers round a font's size, which would ruin a small one under a large scale.
    const { pen } = this;
    pen.save();
    pen.translate(x, y);
    pen.scale(size / 32, size / 32);
    pen.font = "800 32px ui-monospace, Menlo, Consolas, monospace";
    Object.assign(pen, { fillStyle: colour, textAlign: align, textBaseline: "middle" });
    pen.fillText(text, 0, 0);
    pen.restore();
  }
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}
