import { formatStat } from "../stats.ts";
import { Feed, type Reading } from "./feed.ts";
import { ATTRIBUTES, readSettings, type Settings } from "./settings.ts";
import { styleSheet } from "./style.ts";
import { element, slot, table } from "./table.ts";

/** Gives the text of one of a board's values, such as a time in minutes and seconds. */
export type FormatValue = (value: bigint, stat: string) => string;

/** A page's script is often imported in Node too, to render it there. */
const Base = globalThis.HTMLElement ?? Object;

/**
 * `<reprise-board server="https://scores.example" game="walker">`: the top of a board, kept live.
 * Its other attributes are `board`, `limit`, `level`, `period` and `player`.
 */
export class RepriseBoard extends Base {
  /** For boards with no `server`. The script that a server hands out sets it to that server. */
  static defaultServer: string | undefined;
  /** @internal */
  static readonly observedAttributes = ATTRIBUTES;

  readonly #sheet = element("div", {});
  readonly #status = element("p", { part: "status", role: "status" });
  readonly #error = element("p", { part: "error", role: "alert" });
  #formatValue: FormatValue | undefined;
  #watching = new AbortController();
  #settings: Settings | undefined;
  #feed: Feed | undefined;
  #reading: Reading | undefined;

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [styleSheet()];
    root.append(this.#sheet, this.#status, this.#error);
    // What a page set before the element was defined would hide the accessor.
    const early = Object.getOwnPropertyDescriptor(this, "formatValue");
    if (early && delete this.formatValue) this.#formatValue = early.value;
  }

  /** By default a value is written by `formatStat`, as on the server's own site. */
  get formatValue(): FormatValue | undefined {
    return this.#formatValue;
  }

  set formatValue(format: FormatValue | undefined) {
    this.#formatValue = format;
    this.#draw();
  }

  /** Reads the board again. New runs show by themselves, but a player's new name needs this. */
  refresh(): void {
    void this.#feed?.refresh();
  }

  /** @internal */
  connectedCallback(): void {
    this.#restart();
  }

  /** @internal */
  disconnectedCallback(): void {
    this.#watching.abort();
  }

  /** @internal */
  attributeChangedCallback(name: string, before: string | null, now: string | null): void {
    if (before === now) return;
    // The same board stays on show while its player's entry is looked for.
    if (name !== "player") this.#reading = undefined;
    this.#restart();
  }

  /** Attributes are often set one after another, so it waits for the last. */
  #restart(): void {
    this.#watching.abort();
    this.#watching = new AbortController();
    const { signal } = this.#watching;
    queueMicrotask(() => this.isConnected && !signal.aborted && this.#watch(signal));
  }

  #watch(until: AbortSignal): void {
    const onFailure = (cause: string, lasting: boolean) => {
      if (lasting) this.#reading = undefined;
      const what = this.#reading ? "may be out of date" : "cannot be shown";
      this.#show(`The leaderboard ${what}: ${cause}.`);
    };
    const onReading = (reading: Reading) => {
      this.#reading = reading;
      this.#show("");
    };
    try {
      this.#settings = readSettings(this, RepriseBoard.defaultServer);
    } catch (error) {
      onFailure((error as TypeError).message, true);
      return;
    }
    this.#show("");
    this.#feed = new Feed(this.#settings, { onReading, onFailure }, until);
  }

  #show(error: string): void {
    const isLoading = !this.#reading && !error;
    const isEmpty = this.#reading?.entries.length === 0;
    fill(this.#error, error ? document.createTextNode(error) : undefined);
    if (isLoading) fill(this.#status, slot("loading", "Loading…"));
    else fill(this.#status, isEmpty ? slot("empty", "No runs yet.") : undefined);
    this.#draw();
  }

  #draw(): void {
    const rank = (rank: number) => rank.toLocaleString();
    const value: FormatValue = this.#formatValue ?? ((value, stat) => formatStat(stat, value));
    const wording = { player: this.#settings?.player, rank, value };
    fill(this.#sheet, this.#reading && table(this.#reading, wording));
  }
}

/** Left alone if it is the same, so that a selection stays and a screen reader does not repeat it. */
function fill(parent: HTMLElement, child: Node | undefined): void {
  if (!child) parent.replaceChildren();
  else if (!child.isEqualNode(parent.firstChild)) parent.replaceChildren(child);
}
