import type { Manifest } from "@reprise/sdk";
import { timeLeft } from "../board/words.ts";
import { counted, formatPeriod } from "../format.ts";
import { useNow } from "../hooks/now.ts";
import { MainButton, ReloadButton } from "../play/buttons.tsx";
import type { Play } from "../play/phase.ts";
import { href } from "../routes.ts";
import type { Contest } from "./contest.ts";

/** A challenge's time and attempts left. `dated` adds its start and end. */
export function Terms({ contest, dated }: { contest?: Contest; dated?: boolean }) {
  const now = useNow(1_000);
  if (!contest) return null;
  const { period, state, attempts, attempts_left, obstacle, aheadMs } = contest;
  const all = counted(attempts, "attempt");
  return (
    <div class="terms">
      <p>
        <strong>{timeLeft(period, now + aheadMs)}</strong>
        {state === "not_started" && ` · ${all}`}
        {state === "open" && ` · ${attempts_left} of ${all} left`}
      </p>
      {dated && <p>{formatPeriod(period)}</p>}
      {obstacle === "offline" && (
        <p class="outlook warning">
          <strong>No connection.</strong> An attempt needs one to start. One that has been played is
          sent by itself, and counts if it arrives before the challenge is final.
        </p>
      )}
    </div>
  );
}

/** Starts an attempt, or leads to what can be played instead. */
export function AttemptButton({
  manifest,
  play: { contest, barred, start },
}: {
  manifest: Manifest;
  play: Play;
}) {
  if (!contest) return null;
  if (barred) {
    return (
      <a class="button" href={href.play(manifest.name)}>
        Play an ordinary run
      </a>
    );
  }
  // A new period may be played on a newer version.
  if (contest.version !== manifest.version) return <ReloadButton />;
  return <MainButton onClick={start}>Start an attempt</MainButton>;
}
