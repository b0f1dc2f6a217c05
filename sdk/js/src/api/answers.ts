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

const period = v.object({ start: text, end: v.nullable(text), final_at: v.nullable(text) });
const sortKey = v.object({ stat: text, order: v.picklist(["asc", "desc"]) });
const board = v.object({
  name: text,
  ...sortKey.entries,
  // biome-ignore lint/suspicious/noThenProperty: it is the API's name, and never a function
  then: v.array(sortKey),
  keep: v.picklist(["best", "latest", "sum"]),
  finished_only: v.boolean(),
  where: stats,
  min_level: level,
  allowance_secs: count,
  pause_budget_secs: count,
  period: v.optional(v.picklist(["daily", "weekly", "monthly"])),
  cron: v.optional(text),
  time_zone: text,
  starts: v.optional(text),
  ends: v.optional(text),
  grace_secs: count,
  hold_flagged_top: v.optional(count),
  challenge: v.optional(v.object({ attempts: count })),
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
  analog_bits: v.optional(v.array(count)),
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
  period,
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

const cursor = v.nullable(text);
const values = v.array(v.bigint());
const entry = v.object({
  rank: count,
  percentile: v.union([v.number(), count]),
  player,
  value: v.bigint(),
  values,
  run: text,
  arrived_at: text,
  level,
});
export const playerEntry = v.object({ ...entry.entries, total: count, filling: v.boolean() });
export const boardPage = v.object({
  entries: v.array(entry),
  next: cursor,
  prev: cursor,
  total: count,
  period,
  final: v.boolean(),
  revision: text,
  filling: v.boolean(),
});

const pastRun = v.object({
  id: text,
  arrived_at: text,
  period: text,
  frames: count,
  finished: v.boolean(),
  stats,
  values,
  level,
  reason: v.nullable(text),
});
export const history = v.object({ runs: v.array(pastRun), next: cursor });

const archivedPeriod = v.object({ ...period.entries, final: v.boolean(), total: count });
export const archive = v.object({ periods: v.array(archivedPeriod), next: cursor });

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
