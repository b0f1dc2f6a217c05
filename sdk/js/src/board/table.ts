// A board as HTML. Nothing here parses markup, so a name can only ever be text.

import type { Entry } from "../api/types.ts";
import { statLabel } from "../stats.ts";
import type { Reading } from "./feed.ts";

export interface Wording {
  player?: string;
  rank(rank: number): string;
  value(value: bigint, stat: string): string;
}

export function element(
  tag: string,
  attributes: Record<string, string>,
  ...children: (Node | string)[]
): HTMLElement {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Words that the page can replace with its own. */
export function slot(name: string, words: string): HTMLElement {
  return element("slot", { name }, words);
}

export function table(reading: Reading, wording: Wording): HTMLElement {
  const { title, stats, entries, below } = reading;
  const heading = (kind: string, name: string, words: string) =>
    element("th", { scope: "col", part: `heading ${kind}` }, slot(name, words));
  const headings = [
    heading("rank", "rank", "Rank"),
    heading("player", "player", "Player"),
    ...stats.map((stat) => heading("value", `stat-${stat}`, label(stat))),
  ];
  const rowOf = (entry: Entry) => row(entry, stats, wording);
  return element(
    "table",
    { part: "table" },
    element("caption", { part: "title" }, slot("title", title)),
    element("thead", {}, element("tr", {}, ...headings)),
    element("tbody", {}, ...entries.map(rowOf)),
    ...(below ? [element("tfoot", {}, rowOf(below))] : []),
  );
}

function row({ rank, player, values }: Entry, stats: string[], wording: Wording): HTMLElement {
  const isOwn = player.id === wording.player;
  const name = element("bdi", { part: "name" }, player.name);
  const you = isOwn ? [" ", element("small", { part: "you" }, slot("you", "you"))] : [];
  return element(
    "tr",
    isOwn ? { part: "row own", "aria-current": "true" } : { part: "row" },
    element("td", { part: "cell rank" }, wording.rank(rank)),
    element("th", { scope: "row", part: "cell player" }, name, ...you),
    ...values.map((value, key) =>
      element("td", { part: "cell value" }, wording.value(value, stats[key] ?? "")),
    ),
  );
}

function label(stat: string): string {
  return statLabel(stat).replace(/^./, (initial) => initial.toUpperCase());
}
