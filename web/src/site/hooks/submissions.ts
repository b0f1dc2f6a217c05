import type { Submission } from "@reprise/sdk";
import { useLayoutEffect, useState } from "preact/hooks";
import { submissions } from "../server.ts";

export function useSubmissions(): Submission[] {
  const [list, setList] = useState(() => submissions.list());
  useLayoutEffect(() => submissions.subscribe(() => setList(submissions.list())), []);
  return list;
}

/** Grows whenever this visit may have changed a board. */
export function useAcceptedCount(): number {
  return useSubmissions().filter(({ state }) => state === "accepted").length;
}
