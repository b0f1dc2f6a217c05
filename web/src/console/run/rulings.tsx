import type { RunReport } from "../api/calls.ts";
import { Action } from "../components/action.tsx";
import { useCalls } from "../session.ts";

/** What can be decided about a run as it now is. */
export function Rulings({ run }: { run: RunReport }) {
  const calls = useCalls();
  const status = run.accepted?.status;
  const isInQueue = !run.banned && run.flags.some((flag) => !flag.reviewed_at);
  return (
    <>
      {status === "held" && !run.banned && (
        <Action
          verb="Approve run"
          look="primary"
          question="Approve this run?"
          perform={(reason) => calls.rule(run.id, "approve", reason)}
        >
          It goes onto its boards, and leaves the queue.
        </Action>
      )}
      {status === "ranked" && isInQueue && (
        <Action
          verb="Mark reviewed"
          look="primary"
          question="Mark this run as reviewed?"
          perform={(reason) => calls.rule(run.id, "review", reason)}
        >
          It stays on its boards, and leaves the queue.
        </Action>
      )}
      {status === "hidden" && (
        <Action
          verb="Restore run"
          question="Restore this run?"
          perform={(reason) => calls.rule(run.id, "restore", reason)}
        >
          It goes back onto its boards.
        </Action>
      )}
      {(status === "ranked" || status === "held") && (
        <Action
          verb="Hide run"
          look="danger"
          question="Hide this run?"
          perform={(reason) => calls.rule(run.id, "hide", reason)}
        >
          It leaves every board, and the player's next best run takes its place. You can undo this.
        </Action>
      )}
    </>
  );
}
