import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { type Load, useLoad } from "../site/hooks/load.ts";
import type { Calls } from "./api/calls.ts";

interface Session {
  calls: Calls;
  /** Counts the operator's changes. */
  changes: number;
  /** Counts the times that the queue is due to be read again. */
  recounts: number;
}

export const SessionContext = createContext<Session | undefined>(undefined);

function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("a page of the console was shown before signing in");
  return session;
}

export function useCalls(): Calls {
  return useSession().calls;
}

export function useRecounts(): number {
  return useSession().recounts;
}

/** Like `useLoad`, and again after each of the operator's changes. */
export function useAnswer<T>(ask: (calls: Calls) => Promise<T>, inputs: unknown[]): Load<T> {
  const { calls, changes } = useSession();
  return useLoad(() => ask(calls), [...inputs, changes]);
}
