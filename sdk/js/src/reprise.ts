import { realRetrying } from "./api/backoff.ts";
import { Client, type ClientOptions, type Version } from "./api/client.ts";
import type { Manifest } from "./api/types.ts";
import { drawAttempt } from "./attempts.ts";
import { Pipe } from "./engine/pipe.ts";
import { type LiveRun, practice, ranked } from "./live-run.ts";
import { compile, type ModuleSource } from "./module.ts";
import { reserve } from "./outbox/room.ts";
import { type RunNews, Runs } from "./outbox/runs.ts";
import { type Nudge, type OwnerRequest, ownerDuties } from "./owner.ts";
import { randomId } from "./random.ts";
import type { PlayerStorage } from "./storage/lent.ts";
import type { HeldTicket, RunRow } from "./storage/tables.ts";
import { isVisible, onChanceOfNetwork } from "./tabs/chances.ts";
import { type Device, openDevice } from "./tabs/device.ts";
import { News } from "./tabs/news.ts";
import { Ownership } from "./tabs/ownership.ts";
import { OUTBOX_SCHEMA } from "./telemetry/reporter.ts";
import { Telemetry, type TelemetryOptions } from "./telemetry/telemetry.ts";
import * as tickets from "./tickets.ts";
import { every, HOUR, ignore, SECOND, within } from "./waiting.ts";
import { Witness } from "./witness.ts";

/** How long a player who has a ticket in stock waits for a fresh one. */
const DRAW_PATIENCE_MS = 3 * SECOND;
/** How soon a tab that is looked at notices a frozen owner, or news that it has missed. */
const REVIEW_INTERVAL_MS = 5 * SECOND;

/** What `Reprise.open` takes. */
export interface RepriseOptions extends Omit<ClientOptions, "keyring"> {
  /** `reprise.wasm`, where a bundler has not left it beside the SDK's script. */
  module?: ModuleSource;
  /** The app's key and its own events. Give every page of a site the same. */
  telemetry?: TelemetryOptions;
  /** Keeps the player where there is no IndexedDB, as in a sandboxed frame or in Node. */
  playerStorage?: PlayerStorage;
  /** @internal */
  device?: Device;
}

/** What `Reprise.start` takes besides the manifest. */
export interface StartOptions {
  /**
   * A board that is a challenge. The run then uses one of the player's attempts at it, and `start`
   * fails if the server gives none.
   */
  challenge?: string;
}

/** A game's way in: it starts runs with or without a network, and sees each to its verdict. */
export class Reprise {
  /** Single calls to the server, as this device's player. */
  readonly client: Client;
  /** This device's runs, with their verdicts. */
  readonly runs: Runs;
  /** Present if it was opened with `telemetry`. */
  readonly telemetry: Telemetry | undefined;
  /** False without IndexedDB or Web Locks. Runs are then lost with the page, and nothing is stocked. */
  readonly keepsRuns: boolean;
  /** False with neither IndexedDB nor `playerStorage`. Each visit is then a new player's. */
  readonly keepsPlayer: boolean;

  readonly #device: Device;
  readonly #closing = new AbortController();
  readonly #owner: Ownership<OwnerRequest>;
  readonly #news: News<RunNews>;
  /** By game. */
  readonly #keptInStock = new Map<string, Version>();

  /**
   * Loads the SDK's module, opens the browser's storage, and sends any runs that wait there. It fails
   * with a `StorageNewerError` if a newer release has used that storage.
   */
  static async open(options: RepriseOptions): Promise<Reprise> {
    const module = await compile(options.module);
    // Only the owner's pipe counts, but a bad schema should fail in every tab, and at once.
    if (options.telemetry) await Pipe.open(module, [OUTBOX_SCHEMA, options.telemetry], []);
    const server = options.url.replace(/\/+$/, "");
    const device = options.device ?? (await openDevice(server, options.playerStorage));
    const reprise = new Reprise(options, module, device);
    await reprise.runs.refresh().catch(ignore);
    return reprise;
  }

  private constructor(options: RepriseOptions, module: WebAssembly.Module, device: Device) {
    const closed = this.#closing.signal;
    const news = new News<RunNews>(device.channel, closed);
    const schemas = [OUTBOX_SCHEMA, options.telemetry ?? {}];
    const telemetry = options.telemetry && {
      key: options.telemetry.key,
      schemas,
      sink: new Telemetry(schemas, (request) => this.#owner.ask(request)),
    };
    this.#device = device;
    this.#news = news;
    this.keepsRuns = device.keeps;
    this.keepsPlayer = device.keepsPlayer;
    this.client = new Client({ ...options, keyring: device.keyring });
    this.runs = new Runs(device.store, news, () => this.#tellOwner("review"));
    this.telemetry = telemetry?.sink;
    const publish = (item: RunNews) => news.publish(item);
    const [{ acquire }, { retrying = realRetrying }] = [device, options];
    const duties = { module, client: this.client, retrying, acquire, publish, telemetry };
    this.#owner = new Ownership(device, ownerDuties(duties), closed);

    this.sendNow();
    onChanceOfNetwork(() => this.sendNow(), closed);
    every(REVIEW_INTERVAL_MS, closed, () => isVisible() && this.#review());
    every(HOUR, closed, () => this.#restock());
  }

  /**
   * Reserves room for a run, and finds its seed: from a fresh ticket, or else a stocked one, or else
   * for practice. Call it when play starts. With no room it fails with a `StorageFullError`.
   */
  async start(manifest: Manifest, { challenge }: StartOptions = {}): Promise<LiveRun> {
    const { store, acquire } = this.#device;
    const name = `play ${randomId()}`;
    const lock = await acquire(name);
    try {
      await reserve(store, name, manifest);
      const { fresh, cause } = await this.#draw(manifest, challenge);
      const row = await this.runs.change(async (stored) => {
        const ticket = fresh ?? (await tickets.take(stored, manifest));
        if (!ticket) return void stored.delete("rooms", name);
        const standing = { state: "playing", play: name } as const;
        const row: RunRow = {
          game: manifest.name,
          ticket,
          startedAt: Date.now(),
          frames: 0,
          standing,
        };
        stored.put("runs", ticket.id, row);
        return row;
      });
      if (fresh) this.#restock();
      const { tick_rate } = manifest;
      // A challenge's run is never witnessed, but its stamps show a clock that is slowed.
      const witness =
        fresh && tick_rate ? new Witness(this.client, fresh.id, tick_rate) : undefined;
      const play = { name, lock, store, runs: this.runs, closed: this.#closing.signal, witness };
      if (row) return ranked(challenge ? "challenge" : fresh ? "fresh" : "stocked", row, play);
      lock.release();
      return practice(cause);
    } catch (error) {
      lock.release();
      this.#tellOwner("review");
      throw error;
    }
  }

  /** Keeps tickets of this version in stock from now on. Resolves after one try, however it went. */
  async keepInStock({ name, version }: Version): Promise<void> {
    if (!this.keepsRuns) return;
    this.#keptInStock.set(name, { name, version });
    const renewing = tickets.renew(this.#device.store, this.client, { name, version });
    if (await renewing.catch(ignore)) this.#news.publish({ is: "changed" });
  }

  /** How many runs of each version of a game can be ranked with no network, the latest first. */
  stocks(game: string): Promise<tickets.Stock[]> {
    return this.#device.store.read((stored) => tickets.stocks(stored, game));
  }

  /** Ends the outbox's backoff, as the browser coming online or the page into view does. */
  sendNow(): void {
    this.#tellOwner("line_up");
    this.#restock();
  }

  /** Stops every timer, and lets another tab take over. What is stored stays. */
  async close(): Promise<void> {
    await this.telemetry?.sync().catch(ignore);
    this.#closing.abort();
    this.#device.close();
  }

  async #draw(
    manifest: Manifest,
    board?: string,
  ): Promise<{ fresh?: HeldTicket; cause?: unknown }> {
    if (board)
      return { fresh: await drawAttempt(this.#device.store, this.client, manifest, board) };
    const stocked = (await this.stocks(manifest.name)).some(
      (it) => it.version === manifest.version,
    );
    const [askedAt, drawing] = [Date.now(), this.client.ticket(manifest, { once: true })];
    try {
      const ticket = await (stocked ? within(DRAW_PATIENCE_MS, drawing) : drawing);
      if (ticket) return { fresh: tickets.held(ticket, askedAt) };
      return { cause: new Error("the server did not answer in time") };
    } catch (cause) {
      return { cause };
    }
  }

  #review(): void {
    this.#tellOwner("look");
    this.runs.refresh().catch(ignore);
  }

  #restock(): void {
    for (const version of this.#keptInStock.values()) void this.keepInStock(version);
  }

  #tellOwner(is: Nudge): void {
    this.#owner.ask({ is }).catch(ignore);
  }
}
