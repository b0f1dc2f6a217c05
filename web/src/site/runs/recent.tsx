import { useRuns } from "../hooks/runs.ts";
import { href } from "../routes.ts";
import { RunList } from "./list.tsx";

const SHOWN = 4;

/** A game's latest runs on this device, beside its stage. */
export function RecentRuns({ game }: { game: string }) {
  const runs = useRuns().filter((run) => run.game === game && run.state !== "playing");
  if (runs.length === 0) return null;
  return (
    <section class="recent-runs" aria-label="Your runs">
      <header>
        <h2>Your runs</h2>
        <a href={href.runs}>{runs.length > SHOWN ? `All ${runs.length}` : "Details"}</a>
      </header>
      <RunList runs={runs.slice(0, SHOWN)} brief />
    </section>
  );
}
