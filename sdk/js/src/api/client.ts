import { sha256 } from "@noble/hashes/sha2";
import { base64, hex } from "@scure/base";
import type { RecordedRun, Recording } from "../run.ts";
import { Account } from "./account.ts";
import * as answers from "./answers.ts";
import { type Retrying, realRetrying, type Wait, withBackoff } from "./backoff.ts";
import { ApiError } from "./errors.ts";
import { Http, path } from "./http.ts";
import { Identity, type Keyring, memoryKeyring } from "./identity.ts";
import { type Follower, follow } from "./live.ts";
import type {
  Archive,
  BoardPage,
  ChallengeStatus,
  GameInfo,
  History,
  Level,
  Manifest,
  Player,
  PlayerEntry,
  Replay,
  Ticket,
  TicketBook,
  Verdict,
} from "./types.ts";

/** Twice the server's backstop on a replay. */
const TIMEOUT_MS = 20_000;

/** Where the server is, and how to reach it. */
export interface ClientOptions {
  /** The server, such as `https://scores.example`. */
  url: string;
  /** Holds the player's token; one keyring serves one server. The default forgets it on exit. */
  keyring?: Keyring;
  /** How long a request may hang before it counts as a lost connection. */
  timeoutMs?: number;
  /** Makes every request. The default is the global one. */
  fetch?: typeof fetch;
  /** The backoff's clock and jitter, for a test to replace. */
  retrying?: Retrying;
}

/** How a call retries. By default it does so for 11 s, while the failure is transient. */
export interface Patience {
  /** Makes one attempt, with no backoff. */
  once?: boolean;
  /** Called as each wait of the backoff begins. */
  onWait?(wait: Wait): void;
}

/** Which of a board's rankings to read. */
export interface Filter {
  /** Shows a board as if only runs of at least this level had been played. */
  level?: Level;
  /** A period's `start`, or any other instant in it. The default is the current one. */
  period?: string;
}

/** Which part of a list to read. */
export interface Page extends Filter {
  /** The most items to give. */
  limit?: number;
  /** The `next` or `prev` of another page, read with the same filter. */
  cursor?: string;
}

/** A Reprise server, as one player sees it. */
export class Client {
  /** Signing in, passwords, other devices, and the player's data. */
  readonly account: Account;
  readonly #http: Http;
  readonly #identity: Identity;
  readonly #retrying: Retrying;

  constructor(options: ClientOptions) {
    const { url, timeoutMs = TIMEOUT_MS, fetch = globalThis.fetch } = options;
    this.#retrying = options.retrying ?? realRetrying;
    this.#http = new Http({ url, fetch, timeoutMs, now: this.#retrying.now });
    this.#identity = new Identity(this.#http, options.keyring ?? memoryKeyring());
    this.account = new Account(this.#http, this.#identity);
  }

  /** This device's player, if the server knows one. A ticket or a name makes one. */
  player(): Promise<Player | undefined> {
    return this.#identity.asKnownPlayer((token) =>
      this.#http.json({ path: "/v1/players/me", token }, answers.player),
    );
  }

  /** Names this device's player, and makes one if there is none. */
  rename(name: string): Promise<Player> {
    const call = { method: "PATCH", path: "/v1/players/me", body: { name } } as const;
    return this.#identity.asPlayer((token) => this.#http.json({ ...call, token }, answers.player));
  }

  /** Every game of the server, by name. */
  async games(): Promise<GameInfo[]> {
    return (await this.#http.json({ path: "/v1/games" }, answers.gameList)).games;
  }

  /** A game's title, boards and newest version. */
  game(game: string): Promise<GameInfo> {
    return this.#http.json({ path: path`/v1/games/${game}` }, answers.game);
  }

  /** All of one version's `game.toml`. */
  manifest(game: string, version: string): Promise<Manifest> {
    return this.#http.json({ path: versionPath({ name: game, version }) }, answers.manifest);
  }

  /** The very bytes that the server replays. */
  module(manifest: Manifest): Promise<ArrayBuffer> {
    return this.#http.bytes(`${versionPath(manifest)}/module`);
  }

  /** The source of a version's view script. */
  async view(manifest: Manifest): Promise<string> {
    return new TextDecoder().decode(await this.#http.bytes(`${versionPath(manifest)}/view`));
  }

  /** A ticket for the version that this device holds. Draw it when play starts. */
  ticket({ name, version }: Version, patience: Patience = {}): Promise<Ticket> {
    return this.#draw(name, { version }, patience);
  }

  /** A ticket on a challenge, which uses an attempt. The same `draw` gives the same ticket. */
  attempt({ name, version }: Version, challenge: string, draw: string): Promise<Ticket> {
    return this.#draw(name, { version, challenge, draw }, {});
  }

  /** A challenge's times and version, and the attempts that this device's player has left. */
  async challenge(game: string, board: string, period?: string): Promise<ChallengeStatus> {
    const call = { path: `${boardPath(game, board)}/challenge${query({ period })}` };
    const read = (token?: string) => this.#http.json({ ...call, token }, answers.challengeStatus);
    const status = (await this.#identity.asKnownPlayer(read)) ?? (await read());
    return { ...status, attempts_left: status.attempts_left ?? status.attempts };
  }

  /** Tickets to keep, for a device that holds `held`. The same `book` gives the same tickets. */
  ticketBook({ name, version }: Version, book: string, held: number): Promise<TicketBook> {
    const call = {
      method: "PUT",
      path: path`/v1/games/${name}/ticket-books/${book}`,
      body: { version, held },
    } as const;
    return this.#identity.asPlayer(async (token) => {
      const answer = await this.#http.json({ ...call, token }, answers.ticketBook);
      return { ...answer, tickets: answer.tickets.map((ticket) => ({ ...ticket, token })) };
    });
  }

  /** The server's word that it has seen this much of a ticket's tape, now. */
  async stamp(ticketId: string, { frames, tape }: Recording): Promise<string> {
    const body = { frames, sha256: digest(tape) };
    const call = { method: "POST", path: path`/v1/tickets/${ticketId}/stamps`, body } as const;
    return (await this.#http.json(call, answers.stamp)).stamp;
  }

  /** Sending a run again is always safe. It goes as the player who drew its ticket. */
  async submit(run: RecordedRun, patience: Patience = {}): Promise<Verdict> {
    const { ticket, frames, tape, claimed, timeline } = run;
    const body = { frames, tape, sha256: digest(tape), claimed, timeline };
    const call = { method: "PUT", path: path`/v1/tickets/${ticket.id}/run`, body } as const;
    const token = ticket.token ?? (await this.#identity.token());
    const send = (token?: string) => this.#http.json({ ...call, token }, answers.verdict);
    return this.#persist(() => this.#identity.asHolderOf(token, send), patience);
  }

  /** A page of a board's entries, by default its top. */
  board(game: string, board: string, page: Page = {}): Promise<BoardPage> {
    return this.#http.json({ path: boardPath(game, board) + pageQuery(page) }, answers.boardPage);
  }

  /** A player's entry on a board, if they have one. */
  async standing(
    game: string,
    board: string,
    playerId: string,
    filter: Filter = {},
  ): Promise<PlayerEntry | undefined> {
    const call = { path: boardPath(game, board) + path`/players/${playerId}` + pageQuery(filter) };
    return this.#http.json(call, answers.playerEntry).catch(unlessNoEntry);
  }

  /** The page that has a player in its middle, if they have an entry. */
  around(
    game: string,
    board: string,
    playerId: string,
    page: Omit<Page, "cursor"> = {},
  ): Promise<BoardPage | undefined> {
    const read = boardPath(game, board) + path`/players/${playerId}/around` + pageQuery(page);
    return this.#http.json({ path: read }, answers.boardPage).catch(unlessNoEntry);
  }

  /** The entries of 1 to 200 players, with their ranks on the whole board. */
  among(
    game: string,
    board: string,
    playerIds: string[],
    { level, period }: Filter = {},
  ): Promise<BoardPage> {
    const read = `${boardPath(game, board)}/players${query({ ids: playerIds.join(), level, period })}`;
    return this.#http.json({ path: read }, answers.boardPage);
  }

  /** This player's runs of the kind that a board ranks, newest first; by default of every period. */
  async history(game: string, board: string, page: Page = {}): Promise<History> {
    const call = { path: `${boardPath(game, board)}/history${pageQuery(page)}` };
    const read = (token: string) => this.#http.json({ ...call, token }, answers.history);
    return (await this.#identity.asKnownPlayer(read)) ?? { runs: [], next: null };
  }

  /** A board's periods that have entries, newest first. */
  periods(game: string, board: string, page: Page = {}): Promise<Archive> {
    const call = { path: `${boardPath(game, board)}/periods${pageQuery(page)}` };
    return this.#http.json(call, answers.archive);
  }

  /** Says when to read a board again, until the function that it returns is called. */
  follow(game: string, board: string, follower: Follower & Filter): () => void {
    const live = `${boardPath(game, board)}/live${pageQuery(follower)}`;
    return follow((signal) => this.#http.events(live, signal), follower, this.#retrying.random);
  }

  /** Until a challenge is final, another player's run of it fails with `replay_hidden`. */
  async replay(runId: string): Promise<Replay> {
    const call = { path: path`/v1/runs/${runId}/replay` };
    try {
      return await this.#http.json(call, answers.replay);
    } catch (error) {
      const token = await this.#identity.token();
      if (!(token && error instanceof ApiError && error.code === "replay_hidden")) throw error;
      return this.#http.json({ ...call, token }, answers.replay);
    }
  }

  /** Posts a batch of telemetry with an app's key, and never with the player's token. */
  uploadTelemetry(key: string, batch: Uint8Array) {
    const call = { method: "POST", path: "/v1/telemetry", token: key, body: batch } as const;
    return this.#http.status({ ...call, mediaType: "application/vnd.reprise.telemetry" });
  }

  #draw(game: string, body: object, patience: Patience): Promise<Ticket> {
    const call = { method: "POST", path: path`/v1/games/${game}/tickets`, body } as const;
    const draw = async (token: string) => ({
      ...(await this.#http.json({ ...call, token }, answers.ticket)),
      token,
    });
    return this.#persist(() => this.#identity.asPlayer(draw), patience);
  }

  #persist<T>(attempt: () => Promise<T>, { once, onWait }: Patience): Promise<T> {
    return once ? attempt() : withBackoff(attempt, this.#retrying, onWait);
  }
}

/** A game's name and one of its versions. A manifest is one. */
export type Version = Pick<Manifest, "name" | "version">;

function digest(tape: string): string {
  return hex.encode(sha256(base64.decode(tape)));
}

function versionPath({ name, version }: Version): string {
  return path`/v1/games/${name}/versions/${version}`;
}

function query(fields: Record<string, string | number | undefined>): string {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return given.length
    ? `?${new URLSearchParams(given.map(([name, value]) => [name, `${value}`]))}`
    : "";
}

function boardPath(game: string, board: string): string {
  return path`/v1/games/${game}/boards/${board}`;
}

function pageQuery({ limit, cursor, level, period }: Page): string {
  return query({ limit, cursor, level, period });
}

function unlessNoEntry(error: unknown): undefined {
  if (!(error instanceof ApiError && error.code === "entry_not_found")) throw error;
}
