/// <reference lib="dom" preserve="true" />

export type { Account, Login, NextCode, Proof } from "./api/account.ts";
export type { Retrying, Wait } from "./api/backoff.ts";
export {
  Client,
  type ClientOptions,
  type Filter,
  type Page,
  type Patience,
  type Version,
} from "./api/client.ts";
export { ApiError, ConnectionError, type RequestError } from "./api/errors.ts";
export type { Keyring } from "./api/identity.ts";
export { parseJson, stringifyJson } from "./api/json.ts";
export type { Follower } from "./api/live.ts";
export type * from "./api/types.ts";
export type { Books } from "./engine/pipe.ts";
export { type LiveRun, SAVE_INTERVAL_MS } from "./live-run.ts";
export type { ModuleSource } from "./module.ts";
export type { Run, Runs, SettledRun } from "./outbox/runs.ts";
export { MAX_CHECKPOINT_VALUES } from "./play/checkpoints.ts";
export { ReplayError } from "./play/errors.ts";
export { type Cartridge, GameInstance } from "./play/instance.ts";
export { type Display, type Playback, runLoop } from "./play/loop.ts";
export { ReplayPlayer } from "./play/replay-player.ts";
export { Session, type SessionOptions } from "./play/session.ts";
export { MAX_LAPS, MAX_PAUSES } from "./play/stopwatch.ts";
export { Tape, TapeWriter } from "./play/tape.ts";
export { type Outcome, verify } from "./play/verify.ts";
export { Reprise, type RepriseOptions, type StartOptions } from "./reprise.ts";
export { type Checkpoint, type RecordedRun, type Recording, replayFile, type Take } from "./run.ts";
export { formatStat, statLabel } from "./stats.ts";
export { StorageError, StorageFullError, StorageNewerError } from "./storage/errors.ts";
export type { PlayerStorage } from "./storage/lent.ts";
export type { Telemetry, TelemetryOptions } from "./telemetry/telemetry.ts";
export type { Stock } from "./tickets.ts";
export type * from "./view.ts";
