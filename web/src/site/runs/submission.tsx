import type { Run } from "@reprise/sdk";
import { Verified } from "../components/level.tsx";
import { Busy } from "../components/notice.tsx";
import { Explanation, troubleOf } from "./status.tsx";

const HEADINGS = { waiting: "Waiting to be ranked.", refused: "Refused.", expired: "Expired." };

/** Where the run that has just ended stands with the server. */
export function Submission({ run }: { run: Run | undefined }) {
  if (!run || run.state === "playing") return <Busy>Saving your run</Busy>;
  if (run.state === "accepted") return <Verified level={run.verdict.level} />;
  if (run.state === "waiting" && run.sending) {
    return (
      <Busy>
        {run.trouble ? `${troubleOf(run)} Trying again` : "The server is replaying your run"}
      </Busy>
    );
  }
  return (
    <p>
      <strong>{HEADINGS[run.state]}</strong> <Explanation run={run} />
    </p>
  );
}
