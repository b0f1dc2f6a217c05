// The answers that hold a game's numbers. `calls.ts` returns them as the generated types, so the
// compiler fails when the two drift apart.

import * as v from "valibot";

const text = v.string();
const optionalText = v.nullable(text);
const count = v.pipe(v.bigint(), v.transform(Number));
const stats = v.record(text, v.bigint());
const level = v.picklist(["offline", "online", "witnessed"]);
const player = v.object({ id: text, name: text });

const placing = v.object({
  board: text,
  standing: v.nullable(v.object({ rank: count, improved: v.boolean() })),
  reason: optionalText,
});

const flag = v.object({
  signal: text,
  evidence: v.record(text, v.union([count, v.unknown()])),
  reviewed_at: optionalText,
});

export const run = v.object({
  id: text,
  game: text,
  version: text,
  challenge: optionalText,
  player,
  banned: v.boolean(),
  issued_at: text,
  arrived_at: text,
  frames: count,
  accepted: v.nullable(
    v.object({
      status: v.picklist(["ranked", "held", "hidden"]),
      finished: v.boolean(),
      stats,
      level,
      boards: v.array(placing),
    }),
  ),
  rejected: v.nullable(v.object({ code: text, detail: text })),
  flags: v.array(flag),
});

export const runs = v.object({ runs: v.array(run), next: optionalText });
export const queue = v.object({ ...runs.entries, total: count, held: count });

export const replay = v.object({
  format: count,
  id: text,
  game: text,
  version: text,
  player,
  seed: text,
  frames: count,
  tape: text,
  finished: v.boolean(),
  stats,
  level,
  receipt: text,
});

export const standings = v.object({
  entries: v.array(
    v.object({ rank: count, player, values: v.array(v.bigint()), run: text, level }),
  ),
  next: optionalText,
  total: count,
  period: v.object({ start: text, end: optionalText, final_at: optionalText }),
  final: v.boolean(),
  filling: v.boolean(),
});
