import { useState } from "preact/hooks";
import { formatNumber } from "../../site/format.ts";
import { useTitle } from "../../site/hooks/title.ts";
import { Paged } from "../components/paged.tsx";
import { RunList } from "../components/run-list.tsx";
import { counted } from "../format.ts";
import { SIGNALS } from "../run/evidence.ts";
import { useRecounts } from "../session.ts";

export function ReviewPage() {
  const [status, setStatus] = useState("");
  const [signal, setSignal] = useState("");
  const recounts = useRecounts();
  useTitle("Review");

  return (
    <div class="desk">
      <header class="page-head">
        <h1>Review</h1>
        <div class="actions">
          <select aria-label="Status" onChange={(event) => setStatus(event.currentTarget.value)}>
            <option value="">All runs</option>
            <option value="held">Held runs</option>
          </select>
          <select aria-label="Signal" onChange={(event) => setSignal(event.currentTarget.value)}>
            <option value="">Any signal</option>
            {Object.entries(SIGNALS).map(([name, words]) => (
              <option key={name} value={name}>
                {words}
              </option>
            ))}
          </select>
        </div>
      </header>
      <Paged
        key={`${status} ${signal}`}
        revision={recounts}
        ask={(calls, cursor) => calls.queue({ status, signal, cursor })}
      >
        {({ runs, total, held }) => (
          <>
            {total > 0 && (
              <p class="lede">
                {counted(total, "flagged run")} to review, {held > 0 ? formatNumber(held) : "none"}{" "}
                held off the boards. A flag is a reason to look, and no proof.
              </p>
            )}
            {runs.length > 0 ? (
              <RunList runs={runs} showPlayers />
            ) : (
              <p class="panel empty">
                {total > 0
                  ? "None of them is of this kind."
                  : "Nothing to review. Runs that a signal flags will wait here."}
              </p>
            )}
          </>
        )}
      </Paged>
    </div>
  );
}
