import type { RecordedRun } from "@reprise/sdk";
import { useRef } from "preact/hooks";
import { formatNumber, label } from "../format.ts";
import { useSubmissions } from "../hooks/submissions.ts";
import { submissions } from "../server.ts";
import { SubmissionStatus } from "./submission.tsx";

/** Runs that have no rank yet, but for the one whose result is on show. */
export function KeptRuns({ except }: { except?: RecordedRun }) {
  // A run that gets through while listed stays, to say so.
  const listed = useRef(new Set<string>()).current;
  const runs = useSubmissions().filter(
    ({ run, state }) => run !== except && (state !== "accepted" || listed.has(run.ticket.id)),
  );
  for (const { run } of runs) listed.add(run.ticket.id);
  if (runs.length === 0) return null;

  return (
    <section class="kept-runs" aria-label="Earlier runs">
      <h2>Earlier runs</h2>
      {runs.map((submission) => (
        <article key={submission.run.ticket.id}>
          <header>
            <h3>{summary(submission.run)}</h3>
            {(submission.state === "kept" || submission.state === "refused") && (
              <button type="button" class="link" onClick={() => discard(submission.run)}>
                Discard
              </button>
            )}
          </header>
          <SubmissionStatus submission={submission} />
        </article>
      ))}
    </section>
  );
}

function discard(run: RecordedRun): void {
  if (confirm("Discard this run? It will never be ranked.")) submissions.discard(run);
}

function summary({ game, frames, claimed = {} }: RecordedRun): string {
  const [stat, value] = Object.entries(claimed)[0] ?? ["frames", frames];
  return `${label(game)}, ${label(stat)} ${formatNumber(value)}`;
}
