// Keeps one board's top entries up to date. It uses no token and no storage.

import { Client } from "../api/client.ts";
import { ApiError } from "../api/errors.ts";
import type { Board, Entry, GameInfo } from "../api/types.ts";
import { isVisible, onChanceOfNetwork } from "../tabs/chances.ts";
import { every, SECOND } from "../waiting.ts";
import type { Settings } from "./settings.ts";

/** A browser has six connections to an HTTP/1 server, and the game needs some for its runs. */
const MAX_STREAMS = 3;
/** For a board that has no stream, or whose last reading failed. */
const POLL_INTERVAL_MS = 15 * SECOND;

let streams = 0;

export interface Reading {
  title: string;
  /** The stat of each sort key. */
  stats: string[];
  entries: Entry[];
  /** The chosen player's entry, if it is below the others. */
  below?: Entry;
}

export interface Reader {
  onReading(reading: Reading): void;
  /** `lasting` if what was read before should not stay on show. */
  onFailure(cause: string, lasting: boolean): void;
}

export class Feed {
  readonly #settings: Settings;
  readonly #reader: Reader;
  readonly #until: AbortSignal;
  readonly #client: Client;
  #isFollowing = false;
  #isLive = false;
  #hasFailed = false;
  #isReading = false;
  #isStale = false;

  constructor(settings: Settings, reader: Reader, until: AbortSignal) {
    this.#settings = settings;
    this.#reader = reader;
    this.#until = until;
    this.#client = new Client({ url: settings.server });
    const catchUp = () => isVisible() && (!this.#isLive || this.#hasFailed) && this.refresh();
    every(POLL_INTERVAL_MS, until, catchUp);
    onChanceOfNetwork(catchUp, until);
    void this.refresh();
  }

  /** One read at a time, so that an older answer never replaces a newer. */
  async refresh(): Promise<void> {
    this.#isStale = true;
    if (this.#isReading) return;
    this.#isReading = true;
    try {
      while (this.#isStale && !this.#until.aborted) {
        this.#isStale = false;
        const reading = await this.#read().catch((error) => this.#fail(error));
        this.#hasFailed = !reading;
        if (reading && !this.#until.aborted) this.#reader.onReading(reading);
      }
    } finally {
      this.#isReading = false;
    }
  }

  async #read(): Promise<Reading> {
    const { game, limit, filter, player } = this.#settings;
    // Each time, since a page does not say which stats its values are, and a publish can change them.
    const info = await this.#client.game(game);
    const { title } = info;
    const board = chosenBoard(info, this.#settings.board);
    const page = await this.#client.board(game, board.name, { ...filter, limit });
    this.#follow(board.name);

    const { entries, total, period } = page;
    const stats = [board, ...board.then].map(({ stat }) => stat);
    const isListed = entries.some((entry) => entry.player.id === player);
    if (!player || isListed || entries.length === total) return { title, stats, entries };
    const samePeriod = { ...filter, period: period.start };
    const [below] = (await this.#client.among(game, board.name, [player], samePeriod)).entries;
    return { title, stats, entries, below };
  }

  #follow(board: string): void {
    if (this.#isFollowing || streams >= MAX_STREAMS || this.#until.aborted) return;
    this.#isFollowing = true;
    streams += 1;
    const stop = this.#client.follow(this.#settings.game, board, {
      ...this.#settings.filter,
      onChange: () => void this.refresh(),
      onLive: (isLive) => {
        this.#isLive = isLive;
      },
    });
    this.#until.addEventListener("abort", () => {
      streams -= 1;
      stop();
    });
  }

  #fail(error: unknown): undefined {
    if (this.#until.aborted) return;
    const { server, game } = this.#settings;
    const message = error instanceof Error ? error.message : String(error);
    if (error instanceof ApiError) {
      const cause = error.code === "game_not_found" ? `there is no game “${game}”` : message;
      this.#reader.onFailure(cause, !error.transient);
    } else if (error instanceof NoSuchBoard) {
      this.#reader.onFailure(message, true);
    } else {
      this.#reader.onFailure(`${message} (${server})`, false);
    }
  }
}

class NoSuchBoard extends Error {}

function chosenBoard({ name: game, boards }: GameInfo, name: string | undefined): Board {
  const board = boards.find((board) => name === undefined || board.name === name);
  if (board) return board;
  const known = boards.map((board) => `“${board.name}”`).join(", ");
  throw new NoSuchBoard(`“${game}” has no board “${name}”, only ${known}`);
}
