import type { RecordedRun } from "@reprise/sdk";
import { useRef } from "preact/hooks";
import { formatNumber, label, shownStats } from "../format.ts";
import { useLoad } from "../hooks/load.ts";
import { useSubmissions } from "../hooks/submissions.ts";
import { client, leftOver, submissions } from "../server.ts";
import { SubmissionStatus } from "./submission.tsx";

/** Runs that have no rank yet, but for the one whose result is on show. */
export function KeptRuns({ except }: { except?: RecordedRun }) {
  // A run that gets through while listed stays, to say so.
  const listed = useRef(new Set(leftOver.map(({ ticket }) => ticket.id))).current;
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
            <Summary run={submission.run} />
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

function Summary({ run: { game, ticket, frames, claimed } }: { run: RecordedRun }) {
  const manifest = useLoad(() => client.manifest(game, ticket.version), []);
  const [stat] = manifest.state === "loaded" ? shownStats(manifest.value) : [];
  const [name, value] = stat && claimed ? [stat, claimed[stat] ?? 0n] : ["frames", frames];
  return (
    <h3>
      {label(game)}, {label(name)} {formatNumber(value)}
    </h3>
  );
}
