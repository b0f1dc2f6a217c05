import { useLayoutEffect } from "preact/hooks";
import { plainKey } from "../../keys.ts";

/** The keys of which a held one should keep acting. */
const REPEATING = ["arrowleft", "arrowright"];

/** Page-wide keys, by lower-case name. A key that the focused control needs is left to it. */
export function useShortcuts(actions: Record<string, (() => void) | undefined>): void {
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      const key = plainKey(event) ?? "";
      const action = actions[key];
      if (!action || belongsTo(event.target, key)) return;
      event.preventDefault();
      if (!event.repeat || REPEATING.includes(key)) action();
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  });
}

function belongsTo(target: EventTarget | null, key: string): boolean {
  if (target instanceof HTMLInputElement) return target.type === "text";
  if (target instanceof HTMLButtonElement) return key === "enter" || key === " ";
  return target instanceof HTMLAnchorElement && key === "enter";
}
