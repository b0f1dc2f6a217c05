import type { Manifest } from "@reprise/sdk";
import { useEffect, useState } from "preact/hooks";
import { useOnline } from "../hooks/online.ts";
import { useStocks } from "../hooks/runs.ts";
import { isOnWorkbench, reprise } from "../server.ts";

/** What the next run will be, as far as can be told before it starts. */
export interface Outlook {
  reachable: boolean;
  /** In stock for this version, and for others. */
  tickets: number;
  olderTickets: number;
  practice: boolean;
  setReachable(reachable: boolean): void;
}

export function useOutlook(manifest: Manifest, wasReachable: boolean): Outlook {
  const online = useOnline();
  const [found, setFound] = useState({ reachable: wasReachable && online, online });
  // What was found out holds until the browser says that the network has changed.
  const reachable = found.online === online ? found.reachable : online;
  useEffect(() => setFound({ reachable, online }), [online]);
  useEffect(() => void reprise.keepInStock(manifest), []);

  const stocks = useStocks(manifest.name);
  const tickets = stocks?.find(({ version }) => version === manifest.version)?.tickets ?? 0;
  return {
    reachable,
    tickets,
    olderTickets: (stocks ?? []).reduce((sum, stock) => sum + stock.tickets, -tickets),
    practice: !reachable && stocks !== undefined && tickets === 0,
    setReachable: (reachable) => setFound({ reachable, online: navigator.onLine }),
  };
}

const runs = (count: number) => (count === 1 ? "run" : "runs");

/** `quiet` says nothing while all is well. */
export function OutlookNote({ outlook, quiet = false }: { outlook: Outlook; quiet?: boolean }) {
  const { reachable, tickets, olderTickets, practice } = outlook;
  if (practice) {
    return (
      <p class="outlook warning">
        <strong>Practice mode.</strong> No connection and no ticket left, so the next run will not
        be ranked.{" "}
        {olderTickets > 0 && (
          <button type="button" class="link" onClick={() => location.reload()}>
            Play the previous version, for {olderTickets} more {runs(olderTickets)}
          </button>
        )}
      </p>
    );
  }
  if (!reachable && tickets > 0) {
    return (
      <p class="outlook">
        <strong>Offline.</strong> {tickets} more {runs(tickets)} can be ranked later.
      </p>
    );
  }
  if (quiet) return null;
  if (isOnWorkbench) return <p class="outlook">This preview does not work offline.</p>;
  if (!reprise.keepsRuns) {
    return <p class="outlook">This browser cannot keep runs, so ranking one needs a connection.</p>;
  }
  return <p class="outlook">{tickets > 0 && `Ready for ${tickets} ${runs(tickets)} offline.`}</p>;
}
