import type { components } from "./schema.ts";

type Schemas = components["schemas"];

/** Every schema of the OpenAPI document, by name: the operator's too. */
export type ApiSchemas = Schemas;

export type AccountInfo = Schemas["Account"];
export type Archive = Schemas["Archive"];
export type Board = Schemas["Board"];
export type BoardPage = Schemas["Page"];
export type ChallengeStatus = Schemas["ChallengeStatus"];
export type Entry = Schemas["Entry"];
export type GameInfo = Schemas["Game"];
export type History = Schemas["History"];
export type Level = Schemas["Level"];
export type ListedToken = Schemas["ListedToken"];
export type Manifest = Schemas["GameVersion"];
export type PastRun = Schemas["PastRun"];
export type Pause = Schemas["Pause"];
export type Period = Schemas["Period"];
export type Placing = Schemas["Placing"];
export type Player = Schemas["Player"];
export type PlayerEntry = Schemas["PlayerEntry"];
export type Replay = Schemas["Replay"];
export type Stats = Verdict["stats"];
export type TelemetryApp = Schemas["TelemetryApp"];
export type TelemetryReport = Schemas["TelemetryReport"];
export type Ticket = Schemas["Ticket"] & {
  /** The secret of the player who drew it, and who alone can spend it. */
  token?: string;
};
export type TicketBook = Omit<Schemas["TicketBook"], "tickets"> & { tickets: Ticket[] };
export type Timeline = Partial<Schemas["Timeline"]>;
export type Verdict = Schemas["Accepted"];

/** A newer server may have codes that this SDK does not know. */
export type ProblemCode = Schemas["Code"] | (string & {});
