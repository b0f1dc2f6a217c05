import { replayFile, type Submission, type Wait } from "@reprise/sdk";
import { useRef } from "preact/hooks";
import { formatMoment, sentence } from "../format.ts";
import { submissions } from "../server.ts";
import { DownloadReplay } from "./download.tsx";
import { Icon } from "./icon.tsx";
import { Busy } from "./notice.tsx";

/** Where a run stands with the server, and what the player can do about it. */
export function SubmissionStatus({ submission }: { submission: Submission }) {
  const { run, state } = submission;
  const status = useRef<HTMLDivElement>(null);
  const retry = () => {
    // The button is about to go, and would take the focus with it.
    status.current?.focus();
    void submissions.submit(run);
  };
  return (
    <div class={`submission ${state}`}>
      <div ref={status} role="status" tabIndex={-1}>
        <Message submission={submission} />
      </div>
      {(state === "kept" || state === "refused") && (
        <div class="actions">
          {state === "kept" && (
            <button type="button" class="button" onClick={retry}>
              Send again
            </button>
          )}
          <DownloadReplay name={`${run.game}-${run.ticket.seed}`} text={() => replayFile(run)} />
        </div>
      )}
    </div>
  );
}

function Message({ submission }: { submission: Submission }) {
  switch (submission.state) {
    case "submitting":
      return <Busy>The server is replaying your run</Busy>;
    case "waiting":
      return <Waiting wait={submission.wait} />;
    case "kept":
      return (
        <p>
          <strong>Not ranked yet.</strong> {submission.cause && sentence(submission.cause)}{" "}
          {submission.durable
            ? "Your run is kept on this device."
            : "This browser could not store your run: it is kept only while this page is open."}{" "}
          <Deadline at={submission.run.ticket.expires_at} />
        </p>
      );
    case "refused":
      return (
        <p>
          <strong>Refused.</strong> {sentence(submission.cause)}{" "}
          <code>{submission.cause.code}</code>
        </p>
      );
    case "accepted":
      return (
        <p class="seal">
          <Icon name="check" /> Verified by replay
        </p>
      );
  }
}

function Deadline({ at }: { at: string }) {
  return (
    <>
      It {Date.parse(at) > Date.now() ? "expires" : "expired"} on{" "}
      <time dateTime={at}>{formatMoment(at)}</time>.
    </>
  );
}

export function Waiting({ wait }: { wait: Wait }) {
  const what = wait.cause.code === "connection_lost" ? "No connection" : "The server is busy";
  return (
    <Busy>
      {what}. Trying again in {Math.ceil(wait.ms / 1_000)} s
    </Busy>
  );
}
