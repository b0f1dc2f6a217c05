import type { components } from "./schema.ts";

type Schemas = components["schemas"];

/** Every schema of the OpenAPI document, by name: the operator's too. */
export type ApiSchemas = Schemas;

/** A player, and the ways in which they can sign in. */
export type AccountInfo = Schemas["Account"];
/** A page of a board's periods. */
export type Archive = Schemas["Archive"];
/** A board's definition: its sort keys, its periods and the runs that it takes. */
export type Board = Schemas["Board"];
/** A page of a board's entries. */
export type BoardPage = Schemas["Page"];
/** A challenge's times and version, and a player's attempts at it. */
export type ChallengeStatus = Schemas["ChallengeStatus"];
/** A player's place on a board. */
export type Entry = Schemas["Entry"];
/** A game's title, boards and newest version. */
export type GameInfo = Schemas["Game"];
/** A page of one player's runs. */
export type History = Schemas["History"];
/** How much is known of the way that a run was played. */
export type Level = Schemas["Level"];
/** A device that is signed in. It does not hold the token itself. */
export type ListedToken = Schemas["ListedToken"];
/** One version of a game's `game.toml`. */
export type Manifest = Schemas["GameVersion"];
/** A run in a player's history. */
export type PastRun = Schemas["PastRun"];
/** A break in a run. */
export type Pause = Schemas["Pause"];
/** A span of time that a board ranks on its own. */
export type Period = Schemas["Period"];
/** What one board made of a run: a rank, or the reason for none. */
export type Placing = Schemas["Placing"];
/** What anyone may know of a player. */
export type Player = Schemas["Player"];
/** A player's entry, with the size of its board. */
export type PlayerEntry = Schemas["PlayerEntry"];
/** A replay file. */
export type Replay = Schemas["Replay"];
/** A game's numbers, by name. */
export type Stats = Verdict["stats"];
/** An app that reports telemetry. */
export type TelemetryApp = Schemas["TelemetryApp"];
/** What an app's devices have reported. */
export type TelemetryReport = Schemas["TelemetryReport"];
/** A seed, and the right to submit one run on it. */
export type Ticket = Schemas["Ticket"] & {
  /** The secret of the player who drew it, and who alone can spend it. */
  token?: string;
};
/** Tickets to keep for playing with no network. */
export type TicketBook = Omit<Schemas["TicketBook"], "tickets"> & {
  /** Each with the token of the player who drew it. */
  tickets: Ticket[];
};
/** A run's pauses, frame timings and stamps. */
export type Timeline = Partial<Schemas["Timeline"]>;
/** An accepted run: its stats, level, ranks and receipt. */
export type Verdict = Schemas["Accepted"];

/** A newer server may have codes that this SDK does not know. */
export type ProblemCode = Schemas["Code"] | (string & {});
