import type { Run, Stock } from "@reprise/sdk";
import { useLayoutEffect, useState } from "preact/hooks";
import { reprise } from "../server.ts";
import { useLoad } from "./load.ts";

export function useRuns(): Run[] {
  const [list, setList] = useState(() => reprise.runs.list());
  useLayoutEffect(() => reprise.runs.subscribe(() => setList(reprise.runs.list())), []);
  return list;
}

/** Changes whenever this device may have changed a board. */
export function useAcceptedRuns(): string {
  return useRuns()
    .flatMap(({ state, id }) => (state === "accepted" ? id : []))
    .join();
}

/** `undefined` until they are known. */
export function useStocks(game: string): Stock[] | undefined {
  const load = useLoad(() => reprise.stocks(game), [game, useRuns()]);
  return load.state === "loaded" ? load.value : undefined;
}
