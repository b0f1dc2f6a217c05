import { sha256 } from "@noble/hashes/sha2";
import { base64, hex } from "@scure/base";
import type { RecordedRun } from "../run.ts";
import { memoryStore, type Store } from "../store.ts";
import * as answers from "./answers.ts";
import { type Retrying, realRetrying, type Wait, withBackoff } from "./backoff.ts";
import { ApiError } from "./errors.ts";
import { Http, path } from "./http.ts";
import { Identity } from "./identity.ts";
import type {
  BoardPage,
  Entry,
  GameInfo,
  Manifest,
  Player,
  Replay,
  Ticket,
  Verdict,
} from "./types.ts";

/** Twice the server's backstop on a replay. */
const TIMEOUT_MS = 20_000;

export interface ClientOptions {
  /** The server, such as `https://scores.example`. */
  url: string;
  /** Holds the player's token; one store serves one server. The default forgets it on exit. */
  store?: Store;
  /** How long a request may hang before it counts as a lost connection. */
  timeoutMs?: number;
  fetch?: typeof fetch;
  retrying?: Retrying;
}

export interface WaitListener {
  /** Called as each wait of the backoff begins. */
  onWait?(wait: Wait): void;
}

export interface Page {
  limit?: number;
  /** The `next` of the page before. */
  cursor?: string;
}

/** A Reprise server, as one player sees it. */
export class Client {
  readonly store: Store;
  readonly #http: Http;
  readonly #identity: Identity;
  readonly #retrying: Retrying;

  constructor(options: ClientOptions) {
    const { url, timeoutMs = TIMEOUT_MS, fetch = globalThis.fetch } = options;
    this.store = options.store ?? memoryStore();
    this.#retrying = options.retrying ?? realRetrying;
    this.#http = new Http({ url, fetch, timeoutMs, now: this.#retrying.now });
    this.#identity = new Identity(this.#http, this.store);
  }

  /** This device's player, if the server knows one. A ticket or a name makes one. */
  player(): Promise<Player | undefined> {
    return this.#identity.asKnownPlayer((token) =>
      this.#http.json({ path: "/v1/players/me", token }, answers.player),
    );
  }

  rename(name: string): Promise<Player> {
    const call = { method: "PATCH", path: "/v1/players/me", body: { name } } as const;
    return this.#identity.asPlayer((token) => this.#http.json({ ...call, token }, answers.player));
  }

  async games(): Promise<GameInfo[]> {
    return (await this.#http.json({ path: "/v1/games" }, answers.gameList)).games;
  }

  game(game: string): Promise<GameInfo> {
    return this.#http.json({ path: path`/v1/games/${game}` }, answers.game);
  }

  manifest(game: string, version: string): Promise<Manifest> {
    return this.#http.json({ path: versionPath({ name: game, version }) }, answers.manifest);
  }

  /** The very bytes that the server replays. */
  module(manifest: Manifest): Promise<ArrayBuffer> {
    return this.#http.bytes(`${versionPath(manifest)}/module`);
  }

  viewUrl(manifest: Manifest): string {
    return this.#http.url(`${versionPath(manifest)}/view`);
  }

  /** A ticket for the version that this device holds. Draw it when play starts. */
  ticket({ name, version }: Version, { onWait }: WaitListener = {}): Promise<Ticket> {
    const call = {
      method: "POST",
      path: path`/v1/games/${name}/tickets`,
      body: { version },
    } as const;
    const draw = async (token: string) => ({
      ...(await this.#http.json({ ...call, token }, answers.ticket)),
      token,
    });
    return withBackoff(() => this.#identity.asPlayer(draw), this.#retrying, onWait);
  }

  /** Sending a run again is always safe. It goes as the player who drew its ticket. */
  async submit(run: RecordedRun, { onWait }: WaitListener = {}): Promise<Verdict> {
    const { ticket, frames, tape, claimed } = run;
    const body = { frames, tape, sha256: hex.encode(sha256(base64.decode(tape))), claimed };
    const call = { method: "PUT", path: path`/v1/tickets/${ticket.id}/run`, body } as const;
    const token = ticket.token ?? this.#identity.token;
    const send = () => this.#http.json({ ...call, token }, answers.verdict);
    return withBackoff(send, this.#retrying, onWait);
  }

  board(game: string, board: string, { limit, cursor }: Page = {}): Promise<BoardPage> {
    const query = new URLSearchParams({
      ...(limit !== undefined && { limit: String(limit) }),
      ...(cursor !== undefined && { cursor }),
    });
    return this.#http.json({ path: `${boardPath(game, board)}?${query}` }, answers.boardPage);
  }

  /** A player's entry on a board, if they have one. */
  async standing(game: string, board: string, playerId: string): Promise<Entry | undefined> {
    const call = { path: boardPath(game, board) + path`/players/${playerId}` };
    try {
      return await this.#http.json(call, answers.entry);
    } catch (error) {
      if (error instanceof ApiError && error.code === "entry_not_found") return undefined;
      throw error;
    }
  }

  replay(runId: string): Promise<Replay> {
    return this.#http.json({ path: path`/v1/runs/${runId}/replay` }, answers.replay);
  }
}

type Version = Pick<Manifest, "name" | "version">;

function versionPath({ name, version }: Version): string {
  return path`/v1/games/${name}/versions/${version}`;
}

function boardPath(game: string, board: string): string {
  return path`/v1/games/${game}/boards/${board}`;
}
