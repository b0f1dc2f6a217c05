import type { Manifest, Run, Verdict } from "@reprise/sdk";
import { inWords } from "../board/words.ts";
import { DownloadReplay } from "../components/download.tsx";
import { formatMoment, formatNumber, label, sentence } from "../format.ts";
import { reprise } from "../server.ts";
import { placingsOf, wasOffered } from "./placings.tsx";

type In<State> = Extract<Run, { state: State }>;

/** Why a run has no rank, and what will become of it. */
export function Explanation({ run }: { run: In<"waiting" | "refused" | "expired"> }) {
  if (run.state === "expired") return <>Its ticket ran out before a verdict came.</>;
  if (run.state === "refused") {
    return (
      <>
        {sentence(run.problem.detail)} <code>{run.problem.code}</code>
      </>
    );
  }
  return (
    <>
      {troubleOf(run)}{" "}
      {reprise.keepsRuns
        ? "It is kept on this device, and sent by itself."
        : "It is kept only while this page is open."}{" "}
      Its ticket lasts until{" "}
      <time dateTime={new Date(run.expiresAt).toISOString()}>{formatMoment(run.expiresAt)}</time>.
    </>
  );
}

export function troubleOf({ trouble }: In<"waiting">): string {
  if (trouble?.code === "connection_lost") return "No connection.";
  if (trouble?.code === "busy") return "The server is busy.";
  return trouble ? sentence(trouble.detail) : "";
}

interface StandingProps {
  verdict: Verdict;
  manifest: Manifest;
  /** For a run whose rank may have changed since. */
  past?: boolean;
}

/** Where the player stood when the run arrived, on the first of the game's boards that took it. */
export function Standing({ verdict, manifest, past }: StandingProps) {
  const offered = placingsOf(verdict, manifest).filter(wasOffered);
  const placing = offered.find(({ standing }) => standing);
  if (!placing?.standing) {
    const givenFor = (code: string) => offered.find(({ reason }) => reason === code)?.board;
    if (givenFor("held_for_review")) return <>This run is ranked once it has been reviewed.</>;
    const level = manifest.boards.find(({ name }) => name === givenFor("level_too_low"))?.min_level;
    if (level) return <>Only {level} runs are ranked here.</>;
    const [only, another] = offered;
    if (!only?.reason || another) return <>No board takes this run.</>;
    return <>Not ranked: {inWords(only.reason)}.</>;
  }
  const { rank, improved } = placing.standing;
  const keep = manifest.boards.find(({ name }) => name === placing.board)?.keep ?? "best";
  const verbs = past
    ? ["Took", keep === "best" ? "Your best held" : "Took"]
    : {
        best: ["Your best run takes", "Your best still holds"],
        latest: ["This run takes", "A later run holds"],
        sum: ["Your total takes", "Your total still holds"],
      }[keep];
  return (
    <>
      {verbs[improved ? 0 : 1]} <strong>rank {formatNumber(rank)}</strong>
      {placing !== offered[0] && ` on ${label(placing.board)}`}.
    </>
  );
}

export function DownloadRun({ run, look }: { run: Run; look?: "link" }) {
  const text = () => reprise.runs.replayFile(run.id);
  return <DownloadReplay name={`${run.game}-${run.id}`} text={text} look={look} />;
}
