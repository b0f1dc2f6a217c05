import { reprise } from "./server.ts";

/**
 * Asks the browser never to clear the site's data by itself. Firefox puts that to the player, so it
 * is asked only when there is something to lose: a run that could not be sent.
 */
export function protectWaitingRuns(): void {
  const stop = reprise.runs.subscribe(() => {
    if (!reprise.runs.list().some((run) => run.state === "waiting" && run.trouble)) return;
    stop();
    if (reprise.keepsRuns) navigator.storage?.persist?.().catch(() => {});
  });
}
