// What an answer must look like to be believed. `Client` returns these as the types generated from
// the OpenAPI document, so the compiler fails when the two drift apart.

import * as v from "valibot";

export const count = v.pipe(v.bigint(), v.transform(Number));
export const stats = v.record(v.string(), v.bigint());
const text = v.string();
const seed = v.pipe(text, v.digits());
const level = v.picklist(["offline", "online", "witnessed"]);

export const problem = v.object({ code: text, detail: text });

export const player = v.object({ id: text, name: text });
export const newPlayer = v.object({ ...player.entries, token: text });
export const nextCode = v.object({ recovery_code: v.nullish(text, null) });
export const recoveryCode = v.object({ recovery_code: text });
export const signedIn = v.object({ ...newPlayer.entries, ...nextCode.entries });
export const account = v.object({
  ...player.entries,
  banned: v.boolean(),
  login: v.nullable(text),
  has_recovery_code: v.boolean(),
  studios: v.array(text),
});
const token = v.object({
  id: text,
  label: v.nullable(text),
  created_at: text,
  current: v.boolean(),
});
export const tokenList = v.object({ tokens: v.array(token) });

const board = v.object({
  name: text,
  stat: text,
  order: v.picklist(["asc", "desc"]),
  finished_only: v.boolean(),
  where: stats,
  min_level: level,
  allowance_secs: count,
});

export const game = v.object({
  name: text,
  title: text,
  description: text,
  version: text,
  boards: v.array(board),
});
export const gameList = v.object({ games: v.array(game) });

export const manifest = v.object({
  ...game.entries,
  has_view: v.boolean(),
  tick_rate: v.optional(count),
  input_bits: count,
  stats: v.array(text),
  hidden_stats: v.array(text),
  rules: v.array(v.object({ name: text, value: v.bigint() })),
  limits: v.object({
    max_frames: count,
    fuel_per_frame: count,
    fuel_per_run: count,
    memory_mib: count,
  }),
});

export const ticket = v.object({
  id: text,
  seed,
  version: text,
  issued_at: text,
  expires_at: text,
});

export const challengeStatus = v.object({
  state: v.picklist(["not_started", "open", "closed", "final"]),
  period: v.object({ start: text, end: v.nullable(text), final_at: v.nullable(text) }),
  now: text,
  version: text,
  attempts: count,
  attempts_left: v.nullable(count),
  seed: v.nullable(seed),
});

export const ticketBook = v.object({
  tickets: v.array(ticket),
  size: count,
  renew_after_secs: count,
});

export const stamp = v.object({ stamp: v.pipe(text, v.maxLength(44)) });

const placing = v.object({
  board: text,
  standing: v.nullable(v.object({ rank: count, improved: v.boolean() })),
  reason: v.nullable(text),
});
export const verdict = v.object({
  id: text,
  frames: count,
  finished: v.boolean(),
  stats,
  level,
  not_witnessed: v.nullish(text),
  boards: v.array(placing),
  receipt: text,
});

export const entry = v.object({ rank: count, player, value: v.bigint(), run: text, level });
export const boardPage = v.object({ entries: v.array(entry), next: v.nullable(text) });

export const replay = v.object({
  format: count,
  id: text,
  game: text,
  version: text,
  player,
  seed,
  frames: count,
  tape: text,
  finished: v.boolean(),
  stats,
  level,
  receipt: text,
});
