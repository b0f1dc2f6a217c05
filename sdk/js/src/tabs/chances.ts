/** Calls `listener` whenever the network may be back: the browser says so, or the player returns. */
export function onChanceOfNetwork(listener: () => void, signal: AbortSignal): void {
  if (!globalThis.document) return;
  addEventListener("online", listener, { signal });
  document.addEventListener("visibilitychange", () => isVisible() && listener(), { signal });
}

export function isVisible(): boolean {
  return !globalThis.document?.hidden;
}

/** Only a hint: a server on this same device can still be reached. */
export function seemsOffline(): boolean {
  return globalThis.navigator?.onLine === false;
}
