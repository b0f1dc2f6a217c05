// Generated from docs/openapi.json by `npm run build`. Do not edit.

export type paths = Record<string, never>;
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /** @description A run that was verified, as the HTTP API has it. */
        Accepted: {
            /** @description What each board made of it, when it arrived. */
            boards: components["schemas"]["Placing"][];
            /** @description False if the player quit before the game was over. */
            finished: boolean;
            /**
             * Format: int32
             * @description How many frames it has.
             */
            frames: number;
            /** @description The run's id, which is its ticket's. */
            id: string;
            /** @description Its level under the strictest of the game's boards. */
            level: components["schemas"]["Level"];
            /** @description Why that is not `witnessed`, such as `too_slow`. */
            not_witnessed?: string | null;
            /** @description The server's signature over the run, as a JSON Web Signature. */
            receipt: string;
            /** @description What the game's module computed. */
            stats: {
                [key: string]: bigint;
            };
        };
        /** @description What only the player may know of themselves. */
        Account: components["schemas"]["Player"] & components["schemas"]["WaysIn"] & {
            banned: boolean;
        };
        /** @enum {string} */
        ActionSource: "api" | "command_line";
        /** @description What an app may upload in a day of UTC. */
        AppQuota: {
            /**
             * Format: int32
             * @description Batches past it are told to come back the next day.
             */
            daily_batches: number;
            /**
             * Format: int32
             * @description Rows past it are discarded, and their batch's counts are kept.
             */
            daily_rows: number;
        };
        Archive: {
            /** @description The cursor of the next page; null on the last. */
            next: string | null;
            periods: components["schemas"]["ArchivedPeriod"][];
        };
        ArchivedPeriod: components["schemas"]["Period"] & {
            /** @description Whether it takes no more runs. */
            final: boolean;
            /**
             * Format: int64
             * @description How many entries it has.
             */
            total: number;
        };
        BindingRequest: {
            /**
             * @description In hex: the device's signature, for the purpose `device binding 1`, over the 32 bytes of
             *     the server's address, the 8 of `signed_at` (big-endian) and then the player's id.
             */
            signature: string;
            /**
             * Format: int64
             * @description The `now` of a list of devices that is at most 5 minutes old.
             */
            signed_at: bigint;
        };
        /** @description Which runs are ranked together, and by what. */
        Board: {
            /**
             * Format: int32
             * @description How much longer than its own length a run may take to arrive, and be `online` here.
             */
            allowance_secs: number;
            /** @description Makes it a contest on one seed for each period. */
            challenge?: components["schemas"]["Challenge"];
            /** @description When the board starts afresh, as five fields of cron. Never together with `period`. */
            cron?: string;
            /**
             * Format: date-time
             * @description The end of the last period.
             */
            ends?: string;
            /** @description Leaves out runs that the player quit. */
            finished_only: boolean;
            /**
             * Format: int32
             * @description How long after a period's end its runs may still arrive.
             */
            grace_secs: number;
            /**
             * Format: int32
             * @description A flagged run that would rank this high or better is held for review.
             */
            hold_flagged_top?: number;
            /** @description How a player's runs make their entry. */
            keep: components["schemas"]["Keep"];
            /** @description Leaves out runs of a lower level. */
            min_level: components["schemas"]["Level"];
            /** @description The board's id in URLs. */
            name: string;
            /** @description Which end of it wins. */
            order: components["schemas"]["Order"];
            /**
             * Format: int32
             * @description How long a run may be paused in all, and be `witnessed` here.
             */
            pause_budget_secs: number;
            /** @description How often the board starts afresh. */
            period?: components["schemas"]["Recurrence"];
            /**
             * Format: date-time
             * @description The start of the first period.
             */
            starts?: string;
            /** @description The stat that is ranked. */
            stat: string;
            /** @description What breaks a tie, in turn; may be empty. */
            then: components["schemas"]["SortKey"][];
            /** @description The IANA time zone of `period` or `cron`. */
            time_zone: string;
            /** @description Takes only runs with these stats. */
            where: {
                [key: string]: bigint;
            };
        };
        /**
         * @description Whether a new version's runs rank on the game's boards, or on new ones.
         * @enum {string}
         */
        BoardChoice: "keep" | "new";
        BookRequest: {
            /**
             * Format: int32
             * @description How many usable tickets of that version the device still has.
             */
            held?: number;
            /** @description The version that the device holds. Without it, the newest. */
            version?: string | null;
        };
        BoundDevice: {
            address: string;
            /** Format: date-time */
            bound_at: string;
        };
        BoundDevices: {
            /** @description Oldest first. */
            devices: components["schemas"]["BoundDevice"][];
            /**
             * Format: int64
             * @description The server's clock in Unix milliseconds, to date a binding by.
             */
            now: bigint;
        };
        /** @description The terms of a contest. */
        Challenge: {
            /**
             * Format: int32
             * @description How many tickets a player may draw in one period.
             */
            attempts: number;
        };
        /**
         * @description `open` gives tickets, `closed` only takes their runs, and `final` shows everyone's replays.
         * @enum {string}
         */
        ChallengeState: "not_started" | "open" | "closed" | "final";
        /** @description One period of a challenge. */
        ChallengeStatus: {
            /**
             * Format: int32
             * @description How many tickets each player may draw.
             */
            attempts: number;
            /**
             * Format: int32
             * @description How many of them the caller has not drawn; null without a token.
             */
            attempts_left: number | null;
            /**
             * Format: date-time
             * @description The server's time, to count down by.
             */
            now: string;
            period: components["schemas"]["Period"];
            /** @description An unsigned 64-bit decimal; null until the period is final, or if nobody drew. */
            seed: string | null;
            state: components["schemas"]["ChallengeState"];
            /** @description The version that it is played on. Until its first draw, that is the newest. */
            version: string;
        };
        /**
         * @description The stable name of an error.
         * @enum {string}
         */
        Code: "invalid_input" | "invalid_encoding" | "hash_mismatch" | "unauthenticated" | "wrong_credentials" | "proof_required" | "banned" | "origin_not_allowed" | "token_not_found" | "login_taken" | "not_your_ticket" | "too_fast" | "not_found" | "game_not_found" | "version_not_found" | "view_not_found" | "board_not_found" | "period_not_found" | "entry_not_found" | "ticket_not_found" | "run_not_found" | "app_not_found" | "player_not_found" | "wrong_status" | "version_is_newest" | "boards_undecided" | "boards_conflict" | "invalid_game" | "challenge_not_found" | "challenge_not_started" | "challenge_closed" | "challenge_version_differs" | "no_attempts_left" | "replay_hidden" | "method_not_allowed" | "request_timeout" | "ticket_spent" | "ticket_expired" | "version_retired" | "too_large" | "trapped" | "out_of_fuel" | "frames_after_end" | "result_mismatch" | "invalid_batch" | "rate_limited" | "busy" | "timed_out" | "worker_failed" | "unavailable";
        /** @description What a player's runs come to on a board. */
        Entry: {
            /** Format: date-time */
            arrived_at: string;
            /** @description The run's level on this board. Of runs that are added up, the lowest. */
            level: components["schemas"]["Level"];
            /**
             * Format: double
             * @description The share of all entries that are not ahead of it, from 100 for the first to near 0.
             */
            percentile: number;
            player: components["schemas"]["Player"];
            /**
             * Format: int64
             * @description Entries that are equal in every sort key share a rank: 1, 2, 2, 4.
             */
            rank: number;
            /** @description The run's id. Of runs that are added up, the last to arrive. */
            run: string;
            /**
             * Format: int64
             * @description The value of the board's `stat`.
             */
            value: bigint;
            /** @description The value of each sort key: `value`, and then those of the board's `then`. */
            values: bigint[];
        };
        FlagReport: {
            /** @description What the signal measured. Its fields depend on the signal. */
            evidence: {
                [key: string]: unknown;
            };
            /**
             * Format: date-time
             * @description Null until a ruling on its run.
             */
            reviewed_at: string | null;
            /** @description Such as `copied_tape`. */
            signal: string;
        };
        Game: {
            /** @description That version's, and then those of other seasons, each named `NAME@SEASON`. */
            boards: components["schemas"]["Board"][];
            description: string;
            name: string;
            title: string;
            /** @description The newest. */
            version: string;
        };
        GameList: {
            games: components["schemas"]["Game"][];
        };
        GameReport: {
            boards: components["schemas"]["Board"][];
            name: string;
            title: string;
            /** @description The last to be first published comes first. */
            versions: components["schemas"]["VersionReport"][];
        };
        GameReports: {
            games: components["schemas"]["GameReport"][];
        };
        GameVersion: components["schemas"]["Manifest"] & {
            /** @description Whether it has a script that draws it in a browser. */
            has_view: boolean;
            version: string;
        };
        /** @description The body of a call that needs nothing else. */
        Grounds: {
            /** @description For the log: one line of up to 500 characters. */
            reason?: string | null;
        };
        History: {
            /** @description The cursor of the next page, which may be empty; null when there is no more to look at. */
            next: string | null;
            runs: components["schemas"]["PastRun"][];
        };
        ImposedName: {
            /** @description It is checked as one that the player chose. */
            name: string;
            /** @description For the log: one line of up to 500 characters. */
            reason?: string | null;
        };
        /** @description A public key as a JSON Web Key (RFC 8037). */
        Jwk: {
            alg: string;
            crv: string;
            /** @description What a receipt's header names it by. */
            kid: string;
            kty: string;
            x: string;
        };
        /**
         * @description How a player's runs in a period make their entry.
         * @enum {string}
         */
        Keep: "best" | "latest" | "sum";
        /**
         * @description What the server knows of how a run was played. Each level includes those below it.
         * @enum {string}
         */
        Level: "offline" | "online" | "witnessed";
        /** @description What one replay may use. */
        Limits: {
            /**
             * Format: int64
             * @description The mean over a run. Start-up has its own allowance.
             */
            fuel_per_frame: number;
            /**
             * Format: int64
             * @description A ceiling, so that fuel runs out well before the wall-clock backstop.
             */
            fuel_per_run: number;
            /**
             * Format: int32
             * @description The longest run; never more than fits in the longest tape.
             */
            max_frames: number;
            /**
             * Format: int32
             * @description The most memory that the module can have.
             */
            memory_mib: number;
        };
        LinkRequest: components["schemas"]["Proof"] & {
            jwt: string;
        };
        Linked: {
            issuer: string;
            /** @description If the recovery code was the proof, the one that replaces it. Shown this once. */
            recovery_code: string | null;
        };
        ListedToken: {
            /** Format: date-time */
            created_at: string;
            /** @description Whether this request came with it. */
            current: boolean;
            id: string;
            label: string | null;
        };
        Log: {
            entries: components["schemas"]["LogEntry"][];
            /** @description The cursor of the next page; null on the last. */
            next: string | null;
        };
        LogEntry: {
            action: components["schemas"]["OperatorAction"];
            /** Format: date-time */
            at: string;
            player: components["schemas"]["Player"] | null;
            reason: string | null;
            renaming: components["schemas"]["Renaming"] | null;
            run: string | null;
            source: components["schemas"]["ActionSource"];
        };
        /** @description A valid manifest, less the paths of its files. */
        Manifest: {
            /** @description The bits of an input that are not buttons, and so are not judged as presses. */
            analog_bits?: number[];
            /** @description The boards that runs are ranked on. */
            boards: components["schemas"]["Board"][];
            /** @description A line or two about the game; may be empty. */
            description: string;
            /** @description The stats that a site leaves off its screens; may be empty. */
            hidden_stats: string[];
            /**
             * Format: int32
             * @description The width of one frame's input.
             */
            input_bits: number;
            /** @description What one replay may use. */
            limits: components["schemas"]["Limits"];
            /** @description The game's id in URLs. */
            name: string;
            /** @description The rules, in index order. */
            rules: components["schemas"]["Rule"][];
            /** @description The stats' names, in index order. */
            stats: string[];
            /**
             * Format: int32
             * @description Frames a second. A turn-based game has none, and no time checks.
             */
            tick_rate?: number;
            /** @description The name that players see. */
            title: string;
        };
        MeterDay: {
            /** Format: int64 */
            batches: number;
            /** Format: int64 */
            bytes: number;
            /** Format: int64 */
            day: number;
            /** Format: int64 */
            rows: number;
            /** Format: int64 */
            rows_over_quota: number;
        };
        /** @description A player, and a token that is theirs from now on. */
        NewPlayer: components["schemas"]["Player"] & {
            /** @description Shown this once. */
            token: string;
        };
        NewRecoveryCode: {
            /** @description Shown this once. */
            recovery_code: string;
        };
        /** @description What the operator did. It is stored as this JSON, so a variant is never renamed or removed. */
        OperatorAction: {
            game: string;
            /** @enum {string} */
            type: "publish";
            version: string;
        } | {
            game: string;
            /** Format: int32 */
            season: number;
            /** @enum {string} */
            type: "new_season";
        } | {
            game: string;
            /** @enum {string} */
            type: "roll_back";
            version: string;
        } | {
            game: string;
            /** @enum {string} */
            type: "retire";
            version: string;
        } | {
            board: string;
            /**
             * Format: int64
             * @description How many it had.
             */
            entries: number;
            game: string;
            /**
             * Format: date-time
             * @description Its start.
             */
            period: string;
            /** @enum {string} */
            type: "wipe";
        } | {
            /** @enum {string} */
            type: "review";
        } | {
            /** @enum {string} */
            type: "approve";
        } | {
            /** @enum {string} */
            type: "hide";
        } | {
            /** @enum {string} */
            type: "restore";
        } | {
            /** @enum {string} */
            type: "ban";
        } | {
            /** @enum {string} */
            type: "unban";
        } | {
            /** @enum {string} */
            type: "rename";
        } | {
            /** @enum {string} */
            type: "new_token";
        } | {
            /** @description Its `kid`. */
            key: string;
            /** @enum {string} */
            type: "new_receipt_key";
        } | {
            app: string;
            /** @enum {string} */
            type: "add_app";
        } | {
            app: string;
            /** @enum {string} */
            type: "new_app_key";
        } | {
            app: string;
            /** @enum {string} */
            type: "set_app_quota";
        } | {
            app: string;
            /** @enum {string} */
            type: "remove_app";
        };
        /**
         * @description Which end of a stat wins.
         * @enum {string}
         */
        Order: "desc" | "asc";
        /** @description Some entries of a board, and the state of the period that they are in. */
        Page: components["schemas"]["Standings"] & {
            /** @description True while a new or changed board is being filled from the stored runs, and lacks some. */
            filling: boolean;
            /** @description Whether the period takes no more runs. */
            final: boolean;
            period: components["schemas"]["Period"];
            /** @description The same in two pages only if no entry changed between them. */
            revision: string;
        };
        PasswordLogin: {
            /** @description What to call the token in the player's list of them. */
            label?: string | null;
            login: string;
            password: string;
        };
        PasswordRequest: components["schemas"]["Proof"] & {
            /** @description 3 to 64 characters, without spaces. Case does not matter. */
            login: string;
            /** @description 8 to 256 characters. */
            new_password: string;
        };
        PasswordSet: {
            login: string;
            /** @description If the recovery code was the proof, the one that replaces it. Shown this once. */
            recovery_code: string | null;
        };
        PastRun: {
            /** Format: date-time */
            arrived_at: string;
            finished: boolean;
            /** Format: int32 */
            frames: number;
            id: string;
            /** @description Its level on this board. */
            level: components["schemas"]["Level"];
            /**
             * Format: date-time
             * @description The start of its period.
             */
            period: string;
            /** @description Why it does not count on the board, such as `period_final`; null if it does. */
            reason: string | null;
            stats: {
                [key: string]: bigint;
            };
            /** @description The value of each of the board's sort keys. */
            values: bigint[];
        };
        /** @description A time in which no frame was played. */
        Pause: {
            /**
             * Format: int32
             * @description How many frames were played before it.
             */
            after: number;
            /**
             * Format: int32
             * @description How long it was.
             */
            millis: number;
        };
        /** @description A stretch of time whose tickets' runs are ranked together. */
        Period: {
            /**
             * Format: date-time
             * @description The first instant after it; null if it never ends.
             */
            end: string | null;
            /**
             * Format: date-time
             * @description The end of its grace, from when it takes no more runs; null if it never ends.
             */
            final_at: string | null;
            /**
             * Format: date-time
             * @description Its first instant, and its name. An all-time board's one period starts in 1970.
             */
            start: string;
        };
        /** @description What one board made of a run. It has a standing or a reason, and never both. */
        Placing: {
            /** @description The board's name. */
            board: string;
            /** @description Why the board did not take the run, such as `level_too_low`. */
            reason?: string | null;
            standing?: components["schemas"]["Standing"] | null;
        };
        /** @description What anyone may know of a player. */
        Player: {
            id: string;
            name: string;
        };
        PlayerEntry: components["schemas"]["Entry"] & {
            /** @description True while a new or changed board is being filled from the stored runs, and lacks some. */
            filling: boolean;
            /**
             * Format: int64
             * @description How many entries there are in all, in this period and at this level.
             */
            total: number;
        };
        PlayerReport: components["schemas"]["Player"] & {
            /** Format: date-time */
            banned_at: string | null;
            /** Format: date-time */
            created_at: string;
            /**
             * Format: int32
             * @description How many of those have a flag, reviewed or not.
             */
            flagged_runs: number;
            /**
             * Format: int32
             * @description How many are stored, rejected ones included.
             */
            runs: number;
        };
        PlayerReports: {
            /** @description The cursor of the next page, which may be empty; null when there is no more to look at. */
            next: string | null;
            players: components["schemas"]["PlayerReport"][];
        };
        PlayerRequest: {
            /** @description What to call the token in the player's list of them. */
            label?: string | null;
            /** @description 1 to 64 characters in any script. Without it the server makes one up. */
            name?: string | null;
        };
        /** @description An error, as RFC 9457 has it. */
        Problem: {
            code: components["schemas"]["Code"];
            /** @description The cause, in words. */
            detail: string;
            /** Format: int32 */
            status: number;
            title: string;
        };
        /** @description One of the two is needed if the player has a password. */
        Proof: {
            /** @description The password as it is now. */
            password?: string | null;
            /** @description It is used up, and the answer has the next. */
            recovery_code?: string | null;
        };
        Recovered: components["schemas"]["NewPlayer"] & {
            /** @description It replaces the one that was used. Shown this once. */
            recovery_code: string;
        };
        RecoveryLogin: {
            /** @description What to call the token in the player's list of them. */
            label?: string | null;
            recovery_code: string;
            /** @description At least 16 random characters. If the answer is lost, the same code and key work again. */
            retry_key?: string | null;
        };
        /**
         * @description How often a board starts afresh, at midnight in its time zone.
         * @enum {string}
         */
        Recurrence: "daily" | "weekly" | "monthly";
        /** @description What a game's new players get from now on. */
        Release: {
            /** @description False if they got the very same before. */
            changed: boolean;
            game: string;
            /**
             * Format: int32
             * @description Whose boards go by their plain names. Those of any other are `NAME@SEASON`.
             */
            season: number;
            version: string;
        };
        RenameRequest: {
            name: string;
        };
        Renaming: {
            from: string;
            to: string;
        };
        /** @description All that it takes to watch a run, or to prove it again with `reprise verify`. */
        Replay: {
            finished: boolean;
            /** Format: int32 */
            format: number;
            /** Format: int32 */
            frames: number;
            game: string;
            id: string;
            /** @description Under the strictest of the game's boards when it arrived. */
            level: components["schemas"]["Level"];
            player: components["schemas"]["Player"];
            /** @description The server's signature over the run, as a JSON Web Signature. */
            receipt: string;
            /** @description An unsigned 64-bit decimal. */
            seed: string;
            stats: {
                [key: string]: bigint;
            };
            /** @description Standard base64, with padding. */
            tape: string;
            version: string;
        };
        ReviewQueue: {
            /**
             * Format: int32
             * @description How many of those are held off the boards.
             */
            held: number;
            /** @description The cursor of the next page; null on the last. */
            next: string | null;
            runs: components["schemas"]["RunReport"][];
            /**
             * Format: int32
             * @description How many runs are in the queue, whatever the filter.
             */
            total: number;
        };
        /** @description A number that the module is given before a run starts. */
        Rule: {
            /** @description What people call it; the module knows it by its index. */
            name: string;
            /**
             * Format: int64
             * @description Its value.
             */
            value: bigint;
        };
        RunRejection: {
            /** @description As in the answer to its submission, such as `result_mismatch`. */
            code: string;
            detail: string;
        };
        /** @description A stored run, less its tape. */
        RunReport: {
            accepted: components["schemas"]["RunResult"] | null;
            /** Format: date-time */
            arrived_at: string;
            /** @description Whether its player is. */
            banned: boolean;
            /** @description The board whose shared seed it was played on. */
            challenge: string | null;
            flags: components["schemas"]["FlagReport"][];
            /** Format: int32 */
            frames: number;
            game: string;
            id: string;
            /**
             * Format: date-time
             * @description When its ticket was, which decides its period.
             */
            issued_at: string;
            player: components["schemas"]["Player"];
            rejected: components["schemas"]["RunRejection"] | null;
            version: string;
        };
        RunReports: {
            /** @description The cursor of the next page; null on the last. */
            next: string | null;
            runs: components["schemas"]["RunReport"][];
        };
        RunRequest: {
            /** @description Some or all stats as the client saw them. They are compared, never ranked. */
            claimed?: {
                [key: string]: bigint;
            } | null;
            /** Format: int64 */
            frames: number;
            /** @description The lower-case hex digest of the tape's bytes. */
            sha256: string;
            /** @description Standard base64, with padding. */
            tape: string;
            timeline?: components["schemas"]["Timeline"] | null;
        };
        RunResult: {
            /** @description What each board made of it, when it arrived. */
            boards: components["schemas"]["Placing"][];
            finished: boolean;
            level: components["schemas"]["Level"];
            stats: {
                [key: string]: bigint;
            };
            status: components["schemas"]["RunStatus"];
        };
        /**
         * @description Whether boards may show a run.
         * @enum {string}
         */
        RunStatus: "ranked" | "held" | "hidden";
        SeriesTotals: {
            /**
             * Format: int64
             * @description Exact: every event, whether it got a row or not.
             */
            events: number;
            /** Format: int64 */
            held_back: number;
            kind: string;
            /**
             * Format: int64
             * @description The last hour in which any was held back.
             */
            last_held_back?: number | null;
            /** @description The events in each step. */
            over_time: number[];
            reason: string;
            /**
             * Format: int64
             * @description The rows that the server stored.
             */
            rows: number;
        };
        ServerKeys: {
            /** @description What a device seals a run to. */
            address: string;
            /** @description Every key that has signed receipts, newest first. */
            receipt_keys: components["schemas"]["Jwk"][];
        };
        /** @description A further stat that a board sorts by. */
        SortKey: {
            /** @description Which end of it wins. */
            order: components["schemas"]["Order"];
            /** @description The stat's name. */
            stat: string;
        };
        Stamp: {
            /** @description For the submission's `timeline`. */
            stamp: string;
        };
        StampRequest: {
            /**
             * Format: int32
             * @description How many have been played.
             */
            frames: number;
            /** @description The lower-case hex digest of the tape of those frames. */
            sha256: string;
        };
        /** @description A player's place on a board. */
        Standing: {
            /** @description Whether this run changed the player's entry. */
            improved: boolean;
            /**
             * Format: int64
             * @description Equal values share a rank.
             */
            rank: number;
        };
        /** @description Some entries of a board, best first. */
        Standings: {
            entries: components["schemas"]["Entry"][];
            /** @description The cursor of the next page; null on the last. */
            next: string | null;
            /** @description The cursor of the page before; null on the first. */
            prev: string | null;
            /**
             * Format: int64
             * @description How many entries there are in all, in this period and at this level.
             */
            total: number;
        };
        StudioLogin: {
            jwt: string;
            /** @description What to call the token in the player's list of them. */
            label?: string | null;
        };
        /** @description An app that may upload telemetry. */
        TelemetryApp: {
            /** @description What the dashboard and the metrics call it. */
            name: string;
            /** @description What all its devices together may upload. */
            quota: components["schemas"]["AppQuota"];
        };
        TelemetryAppList: {
            apps: components["schemas"]["TelemetryApp"][];
        };
        /** @description Instants are seconds since the Unix epoch. */
        TelemetryReport: {
            app: components["schemas"]["TelemetryApp"];
            /** @description For each timed kind, its events that took under 1, 2, 4, 8… ms, each counted once. */
            latency: {
                [key: string]: number[];
            };
            /** @description By the day of arrival, up to today. */
            meter: components["schemas"]["MeterDay"][];
            /** @description For each queue, the greatest depth that any device had in each step. */
            queues: {
                [key: string]: number[];
            };
            series: components["schemas"]["SeriesTotals"][];
            /** @description When each step of `over_time` begins. */
            steps: number[];
            /** @description Each kind's events over all its reasons, under keys such as `sends_failed_sum`. */
            sums: {
                [key: string]: number;
            };
        };
        TelemetryRow: {
            /**
             * Format: int64
             * @description Seconds since the Unix epoch.
             */
            at: number;
            /** Format: int32 */
            value: number;
        };
        TelemetryRows: {
            /** @description The latest first. */
            rows: components["schemas"]["TelemetryRow"][];
        };
        Ticket: {
            /** Format: date-time */
            expires_at: string;
            id: string;
            /** Format: date-time */
            issued_at: string;
            /** @description An unsigned 64-bit decimal. */
            seed: string;
            version: string;
        };
        TicketBook: {
            /**
             * Format: int32
             * @description When to ask for the next book. After a short one, asking sooner is of no use.
             */
            renew_after_secs: number;
            /**
             * Format: int32
             * @description How many tickets to keep.
             */
            size: number;
            /** @description Fewer than wanted, or none, past the player's allowance. */
            tickets: components["schemas"]["Ticket"][];
        };
        TicketRequest: {
            /**
             * @description A board that is a challenge. The ticket is then one of the player's attempts at it, on the
             *     challenge's seed and version.
             */
            challenge?: string | null;
            /**
             * @description Made up by the device for an attempt: 16 to 64 URL-safe characters. Asking again with it in
             *     the same period gives the same ticket.
             */
            draw?: string | null;
            /** @description The version that the client holds. Without it, the newest. */
            version?: string | null;
        };
        /** @description What a device says of a run's pace. Only the stamps are more than its word. */
        Timeline: {
            /**
             * @description In the order of their frames.
             * @default []
             */
            pauses: components["schemas"]["Pause"][];
            /**
             * @description The server's stamps, in the order of their frames.
             * @default []
             */
            stamps: string[];
            /**
             * @description How long the frames took by the device's clock.
             * @default {
             *       "lap_frames": 0,
             *       "millis": []
             *     }
             */
            timings: components["schemas"]["Timings"];
        };
        /** @description A run in laps of equal length. The last frames, which make no whole lap, are left out. */
        Timings: {
            /**
             * Format: int32
             * @description The frames in each lap.
             */
            lap_frames: number;
            /** @description What each lap took, less its pauses. */
            millis: number[];
        };
        TokenList: {
            /** @description The newest first. */
            tokens: components["schemas"]["ListedToken"][];
        };
        Upload: {
            boards?: components["schemas"]["BoardChoice"] | null;
            manifest: components["schemas"]["Manifest"];
            /** @description In standard base64; up to 16 MiB once decoded. */
            module: string;
            /** @description For the log: one line of up to 500 characters. */
            reason?: string | null;
            /** @description The script that draws it, likewise. */
            view?: string | null;
        };
        /** @description The runs that a version has been sent, those of deleted players too. */
        VerdictCounts: {
            /** Format: int64 */
            accepted: number;
            /**
             * Format: int64
             * @description Rejected as `trapped` or `out_of_fuel`.
             */
            failed: number;
            /**
             * Format: int64
             * @description Rejected as `result_mismatch` or `frames_after_end`: the device and the replay disagree.
             */
            mismatched: number;
        };
        VersionReport: {
            /** @description Whether it is the one that new players get. */
            newest: boolean;
            /** Format: date-time */
            published_at: string;
            /** @description The version that was the newest when this one was last published. */
            replaced: string | null;
            /** Format: date-time */
            retired_at: string | null;
            runs: components["schemas"]["VerdictCounts"];
            version: string;
        };
        WaysIn: {
            has_recovery_code: boolean;
            /** @description The login name, if the player has a password. */
            login: string | null;
            /** @description The issuers whose logins lead to this player. */
            studios: string[];
        };
        WipeRequest: {
            /**
             * Format: date-time
             * @description Its start, or any other instant in it. It has no default, since the current one may turn.
             */
            period: string;
            /** @description For the log: one line of up to 500 characters. */
            reason?: string | null;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export type operations = Record<string, never>;
