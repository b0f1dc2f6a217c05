/** A key's lower-case name, unless it is part of one of the browser's own shortcuts. */
export function plainKey(event: KeyboardEvent): string | undefined {
  return event.ctrlKey || event.metaKey || event.altKey ? undefined : event.key?.toLowerCase();
}

export const PAUSE_KEYS = ["escape", "p"];
export const MUTE_KEY = "m";
