import { useRuns } from "../hooks/runs.ts";
import { useTitle } from "../hooks/title.ts";
import { RunList } from "../runs/list.tsx";
import { reprise } from "../server.ts";

export function RunsPage() {
  useTitle("Your runs");
  const runs = useRuns();
  return (
    <div class="column">
      <header class="page-head">
        <h1>Your runs</h1>
      </header>
      <p class="lede">
        {reprise.keepsRuns
          ? "A run stays on this device until the server has played it again. It is sent by itself whenever the site is open and has a connection."
          : "This browser cannot keep runs: one that has not been sent is lost when the page closes."}
      </p>
      {runs.length > 0 ? <RunList runs={runs} /> : <p class="empty">Nothing played here yet.</p>}
    </div>
  );
}
