import type { Stats, Verdict } from "../api/types.ts";
import { replayFile } from "../run.ts";
import type { Writing } from "../storage/database.ts";
import type { Problem, RunRow, Store, Tables } from "../storage/tables.ts";
import type { News } from "../tabs/news.ts";
import { ignore } from "../waiting.ts";
import { isJustFinished, type Progress } from "./call.ts";
import * as rows from "./rows.ts";

export type RunNews = { is: "changed" } | { is: "progress"; id: string; progress: Progress };

type Ending =
  | {
      state: "accepted";
      /** The server's stats, and the run's rank on each board. */
      verdict: Verdict;
    }
  | {
      state: "refused";
      /** Why. Sending the run again cannot help. */
      problem: Problem;
    }
  /** Its ticket ran out, by this device's clock, before a verdict came. */
  | { state: "expired" };

interface Facts {
  /** Its ticket's id, and once it is accepted its id on the server. */
  id: string;
  /** The name of its game. */
  game: string;
  /** The version that it was played on. */
  version: string;
  /** Milliseconds since 1970 by this device's clock, as is `expiresAt`. */
  startedAt: number;
  /** When its ticket runs out. */
  expiresAt: number;
  /** How many were played, as of its last save. */
  frames: number;
  /** As this device computed them. */
  claimed?: Stats;
}

/** A run that has its ending. */
export type SettledRun = Facts & Ending;
/** One of this device's runs. Its `state` says how far it has come. */
export type Run = Facts & ({ state: "playing" } | ({ state: "waiting" } & Progress) | Ending);

/** This device's runs, the same in every tab. */
export class Runs {
  readonly #store: Store;
  readonly #tellOwner: () => void;
  readonly #news: News<RunNews>;
  readonly #listeners = new Set<() => void>();
  readonly #progress = new Map<string, Progress>();
  #rows: RunRow[] = [];

  /** @internal */
  constructor(store: Store, news: News<RunNews>, tellOwner: () => void) {
    this.#store = store;
    this.#news = news;
    this.#tellOwner = tellOwner;
    news.listen((item) => {
      if (item.is === "changed") return void this.refresh().catch(ignore);
      this.#progress.set(item.id, item.progress);
      this.#notify();
    });
  }

  /** Newest first. */
  list(): Run[] {
    return this.#rows.map((row) => describe(row, this.#progress.get(row.ticket.id)));
  }

  /** Calls `listener` whenever runs or stocks may have changed, until the returned function is called. */
  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Resolves when a run has its ending, or with `undefined` if it is not listed any more. */
  settled(id: string): Promise<SettledRun | undefined> {
    return new Promise((resolve) => {
      const look = () => {
        const run = this.list().find((candidate) => candidate.id === id);
        if (run?.state === "playing" || run?.state === "waiting") return;
        stop();
        resolve(run);
      };
      const stop = this.subscribe(look);
      look();
    });
  }

  /** The text of a file that `reprise verify` reads. An accepted run's is on the server instead. */
  async replayFile(id: string): Promise<string | undefined> {
    const run = await this.#store.read((stored) => rows.recorded(stored, id));
    return run && replayFile(run);
  }

  /** Gives an expired run another try, in case the device's clock was wrong or a verdict was lost. */
  revive(id: string): Promise<void> {
    return this.change(async (stored) => {
      const row = await stored.get("runs", id);
      if (row?.standing.state === "expired") stored.put("runs", id, rows.waiting(row));
    });
  }

  /** Deletes a run and its tape, unless it is being played. It may have reached the server already. */
  discard(id: string): Promise<void> {
    return this.change(async (stored) => {
      if ((await stored.get("runs", id))?.standing.state !== "playing") rows.remove(stored, id);
    });
  }

  /** @internal */
  async change<T>(work: (stored: Writing<Tables>) => T | Promise<T>): Promise<T> {
    const result = await this.#store.write(work);
    this.#tellOwner();
    this.#news.publish({ is: "changed" });
    await this.refresh().catch(ignore);
    return result;
  }

  /** @internal */
  async refresh(): Promise<void> {
    const runs = new Map(await this.#store.read((stored) => stored.entries("runs")));
    this.#rows = [...runs.values()].sort((a, b) => b.startedAt - a.startedAt);
    for (const id of this.#progress.keys()) {
      if (runs.get(id)?.standing.state !== "waiting") this.#progress.delete(id);
    }
    this.#notify();
  }

  /** The outbox is the caller, and a game's bug must not stop it. */
  #notify(): void {
    for (const listener of [...this.#listeners]) {
      try {
        listener();
      } catch (error) {
        (globalThis.reportError ?? console.error)(error);
      }
    }
  }
}

/** The ticket stays behind: it holds the player's token. */
function describe(row: RunRow, progress?: Progress): Run {
  const { ticket, standing, timeline: _, ...played } = row;
  const facts = { ...played, id: ticket.id, version: ticket.version, expiresAt: ticket.lastsUntil };
  if (standing.state === "playing") return { ...facts, state: "playing" };
  if (standing.state !== "waiting") return { ...facts, ...standing };
  return { ...facts, state: "waiting", sending: isJustFinished(row), ...progress };
}
