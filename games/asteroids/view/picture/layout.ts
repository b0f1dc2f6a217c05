import type { Point } from "../scene.ts";

/** Where things go on the stage, in CSS pixels. */
export interface Layout {
  width: number;
  height: number;
  /** The field is square on every screen, so that no shape of screen has an advantage. */
  centre: Point;
  side: number;
  /** The outer top corners of the two columns of the HUD, and their scale. */
  hud: { left: Point; right: Point; scale: number };
  stick: Point;
  trigger: Point;
}

const MARGIN = 10;
const HUD_COLUMN = 104;
const HUD_SCALE = { least: 0.8, most: 1.3 };
const HUD_ROW = 78;
const THUMB_ROOM = 76;

/** Puts the HUD beside the field or above it, whichever leaves the larger field. */
export function layOut(width: number, height: number, hasThumbs: boolean): Layout {
  const beside = Math.min(
    height - 2 * MARGIN,
    width - 2 * (HUD_COLUMN * HUD_SCALE.least + 2 * MARGIN),
  );
  const below = Math.min(height - HUD_ROW - 2 * MARGIN, width - MARGIN);
  const side = Math.max(beside, below, 1);
  const isWide = beside > below;

  const gap = (width - side) / 2;
  const spare = height - side - HUD_ROW - 2 * MARGIN;
  const hudTop = isWide ? (height - side) / 2 + MARGIN : MARGIN + (hasThumbs ? 0 : spare / 2);
  const top = isWide ? (height - side) / 2 : hudTop + HUD_ROW;
  const scale = isWide ? Math.min(HUD_SCALE.most, (gap - 2 * MARGIN) / HUD_COLUMN) : 1;
  const inset = isWide ? gap - MARGIN - HUD_COLUMN * scale : gap + MARGIN;
  const thumbY = height - Math.max(THUMB_ROOM, isWide ? 0 : spare / 2);

  return {
    width,
    height,
    centre: { x: width / 2, y: top + side / 2 },
    side,
    hud: { left: { x: inset, y: hudTop }, right: { x: width - inset, y: hudTop }, scale },
    stick: { x: THUMB_ROOM + MARGIN, y: thumbY },
    trigger: { x: width - THUMB_ROOM - MARGIN, y: thumbY },
  };
}
