export function connectedGamepads(): Gamepad[] {
  try {
    return navigator.getGamepads().filter((pad) => pad !== null);
  } catch {
    // An insecure page has no gamepads, and an embedding page may forbid them.
    return [];
  }
}
