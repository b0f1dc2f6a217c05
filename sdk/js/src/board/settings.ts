// The attributes of `<reprise-board>`, read and checked.

import type { Filter } from "../api/client.ts";
import type { Level } from "../api/types.ts";

export const ATTRIBUTES = [
  "server",
  "game",
  "board",
  "limit",
  "level",
  "period",
  "player",
] as const;

const DEFAULT_LIMIT = 10;
/** Every change is read and drawn whole, by every visitor. */
const MAX_LIMIT = 200;

export interface Settings {
  server: string;
  game: string;
  /** The game's first, if absent. */
  board?: string;
  limit: number;
  filter: Filter;
  player?: string;
}

/** An empty attribute is the same as none. The server checks `level` and `period`. */
export function readSettings(element: Element, defaultServer: string | undefined): Settings {
  const read = (name: (typeof ATTRIBUTES)[number]) =>
    element.getAttribute(name)?.trim() || undefined;
  const [server = defaultServer, game] = [read("server"), read("game")];
  if (!server) throw new TypeError("the attribute “server” is missing");
  if (!/^https?:\/\/[^/]/i.test(server)) {
    throw new TypeError(`“server” must begin with https:// or http://, and is “${server}”`);
  }
  if (!game) throw new TypeError("the attribute “game” is missing");

  const limit = Number(read("limit") ?? DEFAULT_LIMIT);
  if (!(Number.isInteger(limit) && limit >= 1 && limit <= MAX_LIMIT)) {
    throw new TypeError(`“limit” must be from 1 to ${MAX_LIMIT}, and is “${read("limit")}”`);
  }
  const filter = { level: read("level") as Level | undefined, period: read("period") };
  return { server, game, board: read("board"), limit, filter, player: read("player") };
}
