import { type ApiSchemas, Client, type Replay } from "@reprise/sdk";
import type { InferOutput } from "valibot";
import * as answers from "./answers.ts";
import { type Operator, path, type Query, withQuery } from "./operator.ts";

export type Flag = ApiSchemas["FlagReport"];
export type GameReport = ApiSchemas["GameReport"];
export type LogEntry = ApiSchemas["LogEntry"];
export type PlayerReport = ApiSchemas["PlayerReport"];
export type RunReport = ApiSchemas["RunReport"];
export type Standings = InferOutput<typeof answers.standings>;

export interface BoardName {
  game: string;
  board: string;
}

/** For what anyone may read. It never has the operator's token. */
export const anyone = new Client({ url: location.origin });

const boardPath = ({ game, board }: BoardName) => path`games/${game}/boards/${board}`;

/** The calls of the console's pages. `changed` is told after each that may have changed something. */
export function callsOf(operator: Operator, changed: () => void) {
  const get = <Name extends keyof ApiSchemas>(rest: string, query: Query = {}) =>
    operator.get<ApiSchemas[Name]>(withQuery(`/v1/admin/${rest}`, query));
  const post = (rest: string, body: object) =>
    operator.post(`/v1/admin/${rest}`, body).then(changed);

  return {
    games: () => get<"GameReports">("games"),
    retire: (game: string, version: string, reason: string) =>
      post(path`games/${game}/versions/${version}/retire`, { reason }),

    standings: (board: BoardName, query: Query): Promise<Standings> =>
      operator.read(withQuery(`/v1/${boardPath(board)}`, query), answers.standings),
    periods: (board: BoardName) =>
      operator.get<ApiSchemas["Archive"]>(`/v1/${boardPath(board)}/periods?limit=1000`),
    csv: (board: BoardName, period: string) =>
      operator.download(withQuery(`/v1/admin/${boardPath(board)}/export`, { period })),
    wipe: (board: BoardName, period: string, reason: string) =>
      post(`${boardPath(board)}/wipe`, { period, reason }),

    queue: (query: Query): Promise<ApiSchemas["ReviewQueue"]> =>
      operator.read(withQuery("/v1/admin/queue", query), answers.queue),
    run: (id: string): Promise<RunReport> => operator.read(path`/v1/admin/runs/${id}`, answers.run),
    replay: (id: string): Promise<Replay> =>
      operator.read(path`/v1/admin/runs/${id}/replay`, answers.replay),
    rule: (id: string, ruling: "review" | "approve" | "hide" | "restore", reason: string) =>
      post(path`runs/${id}/${ruling}`, { reason }),

    players: (query: Query) => get<"PlayerReports">("players", query),
    player: (id: string) => get<"PlayerReport">(path`players/${id}`),
    runsOf: (id: string, query: Query): Promise<ApiSchemas["RunReports"]> =>
      operator.read(withQuery(path`/v1/admin/players/${id}/runs`, query), answers.runs),
    sanction: (id: string, sanction: "ban" | "unban", reason: string) =>
      post(path`players/${id}/${sanction}`, { reason }),
    rename: (id: string, name: string, reason: string) =>
      post(path`players/${id}/rename`, { name, reason }),

    log: (query: Query) => get<"Log">("log", query),
  };
}

export type Calls = ReturnType<typeof callsOf>;
