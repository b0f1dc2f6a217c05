/* Reprise for native engines: play a game's module, submit runs offline-first, and read boards.
 * docs/c-api.md is the manual. MIT OR Apache-2.0.
 *
 * Errors    A call that can fail returns REPRISE_OK or another status, and reprise_error() has the
 *           cause. After a failure a handle that was to be made is NULL, and other outputs are
 *           unchanged.
 * NULL      It is REPRISE_INVALID_INPUT unless the call says that it is allowed. Freeing it does
 *           nothing. Any other pointer must be valid.
 * Handles   Free each once, in any order. A handle keeps alive whatever it needs.
 * Text      It is UTF-8 and ends in NUL. What you pass in is not kept. What you are given belongs
 *           to the handle that it came from, and lasts until that is freed.
 * Threads   Any thread may make any call, and calls may overlap, but a handle's free must follow
 *           all other calls on it. Calls on one run take turns, except that a save or a submit
 *           does not hold up its stat, call, read and info. The library never calls you.
 * Floats    A call computes in IEEE 754's default mode, and then gives the thread its own back.
 * Waiting   Calls marked [disk] may wait for a write, and those marked [network] for the server
 *           too: up to 30 s for each stall, or 2 s where something stored can stand in. Keep
 *           them out of the frame loop.
 */

#ifndef REPRISE_H
#define REPRISE_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It changes whenever a program that was built with an older header would break. */
#define REPRISE_ABI_VERSION 1
#define REPRISE_KEY_BYTES 32
/* How many runs of one RepriseGame can exist at a time. */
#define REPRISE_MAX_RUNS 8

/* ---- Statuses ---- */

#define REPRISE_OK 0
/* An argument can never work, or the call is out of order. */
#define REPRISE_INVALID_INPUT 1
/* There was no answer, or one that is not a Reprise server's. */
#define REPRISE_UNREACHABLE 2
/* The server said no. The text has its code. */
#define REPRISE_SERVER_REFUSED 3
/* The store was made with another key. */
#define REPRISE_WRONG_KEY 4
/* Another client has the folder open. */
#define REPRISE_IN_USE 5
/* There is no room: on the disk, in the outbox, on the run's tape, or for another run. */
#define REPRISE_FULL 6
/* The store failed in another way. */
#define REPRISE_STORE_FAILED 7
/* The game's module was refused, trapped, called an import or ran out of fuel. */
#define REPRISE_MODULE_FAILED 8
/* The system failed, or the library has a bug. Free the handles that the call was given. */
#define REPRISE_INTERNAL 9

/* The library's REPRISE_ABI_VERSION. */
int32_t reprise_abi_version(void);

/* Why this thread's last failed call failed, or "" if none has. It is never NULL, and lasts until
 * the thread's next failure. */
const char *reprise_error(void);

/* ---- Clients ---- */

/* One player on one server. Its threads submit runs and keep tickets in stock. */
typedef struct RepriseClient RepriseClient;

/* Fills `key` with REPRISE_KEY_BYTES random bytes. `length` must be that. */
int32_t reprise_key_generate(uint8_t *key, uint32_t length);

/* [disk] Opens the store in `folder`, or makes one, encrypted under `key`. Keep the key somewhere
 * else. `url` is http or https. Runs that were waiting, or were cut short by a crash, set off. */
int32_t reprise_client_open(const char *folder, const uint8_t *key, uint32_t key_length,
                            const char *url, RepriseClient **client);

/* [disk] Its threads stop and its folder is free once its runs have ended or are freed too. What is
 * waiting goes when the folder is next opened. */
void reprise_client_free(RepriseClient *client);

/* [network] The player's id. Only a store with no player yet needs the server. */
int32_t reprise_client_player(const RepriseClient *client, const char **id);

/* [network] Changes the player's name, on every board. */
int32_t reprise_client_rename(const RepriseClient *client, const char *name);

/* [disk] How many submitted runs have no verdict yet. */
int32_t reprise_client_waiting(const RepriseClient *client, uint32_t *runs);

/* Sends waiting runs now, and not at their next retry. */
int32_t reprise_client_network_is_back(const RepriseClient *client);

/* ---- Games ---- */

/* One version of a game, compiled. That takes up to seconds for each MiB of module, so keep it. */
typedef struct RepriseGame RepriseGame;

typedef struct RepriseGameInfo {
    const char *name;
    const char *version;
    uint32_t tick_rate; /* Frames a second; 0 if it is turn-based. */
    uint32_t input_bits;
} RepriseGameInfo;

/* The game that an app ships with: the text of its game.toml, and its module. It needs no client.
 * Its runs are ranked if the server has published the same version. */
int32_t reprise_game_load(const char *manifest, const uint8_t *module, uint32_t module_length,
                          RepriseGame **game);

/* [network] A game from the server, which is stored for when there is none. With a NULL `version`
 * it is the newest or, offline, the newest that is stored. */
int32_t reprise_game_fetch(const RepriseClient *client, const char *name, const char *version,
                           RepriseGame **game);

void reprise_game_free(RepriseGame *game);

int32_t reprise_game_info(const RepriseGame *game, RepriseGameInfo *info);

/* [network] Gets tickets for ranked runs with no network, and says how many are in stock. From
 * then on the stock is kept up in the background, even if this call fails. */
int32_t reprise_game_stock_up(const RepriseClient *client, const RepriseGame *game,
                              uint32_t *tickets);

/* ---- Runs ---- */

/* An instance of a game's module, and the recording of its inputs. */
typedef struct RepriseRun RepriseRun;

/* What a run was started on: no ticket, so it is not ranked; one from the stock; one drawn now. */
#define REPRISE_START_PRACTICE 0
#define REPRISE_START_STOCKED 1
#define REPRISE_START_FRESH 2
/* One of the player's attempts at a challenge. */
#define REPRISE_START_CHALLENGE 3

typedef struct RepriseRunInfo {
    uint64_t seed;
    const char *id;  /* Its verdict and its entries have the same. NULL for practice. */
    int32_t start;   /* REPRISE_START_... Tell the player before the first frame. */
    uint32_t frames; /* How many it has played. */
} RepriseRunInfo;

/* An argument or a result of an export. The export's signature says which field counts: `integer`
 * for i32 and i64, and `real` for f32 and f64. */
typedef struct RepriseNumber {
    int64_t integer;
    double real;
} RepriseNumber;

/* [network] Starts a run on a fresh ticket, or else on one from the stock, or else as practice.
 * Call it just before the first frame. `challenge` is NULL, or the name of a board that is a
 * challenge; that uses an attempt, and fails unless the server gives a ticket. */
int32_t reprise_run_start(const RepriseClient *client, const RepriseGame *game,
                          const char *challenge, RepriseRun **run);

/* Starts a run that is not ranked, on any seed. */
int32_t reprise_run_practice(const RepriseGame *game, uint64_t seed, RepriseRun **run);

/* [disk] A run that has frames, and was neither submitted nor discarded, is submitted. */
void reprise_run_free(RepriseRun *run);

int32_t reprise_run_info(const RepriseRun *run, RepriseRunInfo *info);

/* Records a frame and plays it. `is_over` becomes 1 if it ended the game, and 0 if not. Call it in
 * real time: a gap of half a second is declared as a pause. After REPRISE_FULL, submit. After
 * REPRISE_MODULE_FAILED it plays no more frames, and the server would refuse it too. */
int32_t reprise_run_step(const RepriseRun *run, uint64_t input, int32_t *is_over);

/* One of the manifest's stats, as it stands. */
int32_t reprise_run_stat(const RepriseRun *run, const char *name, int64_t *value);

/* Calls one of the module's own exports, such as reprise_draw, which must not change the
 * simulation. It may take numbers and return at most one; an i32 comes back signed. `arguments` may
 * be NULL if `count` is 0, and `result` may be NULL. An import that it calls traps. */
int32_t reprise_run_call(const RepriseRun *run, const char *name, const RepriseNumber *arguments,
                         uint32_t count, RepriseNumber *result);

/* Copies `length` bytes out of the module's export "memory", which is little-endian. `buffer` may
 * be NULL if `length` is 0. */
int32_t reprise_run_read(const RepriseRun *run, uint32_t address, uint8_t *buffer, uint32_t length);

/* Notes the stats after the frames so far, for the replay file. Call it every so many frames, and
 * `reprise verify` can say where the run went out of step. In practice it does nothing. */
int32_t reprise_run_checkpoint(const RepriseRun *run);

/* [disk] Returns once every frame so far is on disk. Call it when the app loses the screen; without
 * it a crash loses up to 3 s of play. */
int32_t reprise_run_save(const RepriseRun *run);

/* [network] Ends the run, over or not, and returns once it is on disk, with its stats as its claim.
 * It succeeds with no network, and only a fresh run waits for the server at all. Practice gets no
 * verdict. After a failure it can be called again. An ended run can still be drawn and read. */
int32_t reprise_run_submit(const RepriseRun *run);

/* [disk] Ends the run without submitting it. Its ticket is not used again. */
int32_t reprise_run_discard(const RepriseRun *run);

/* The replay file of a run that was submitted or discarded, with its stats and its checkpoints.
 * Practice has none. */
int32_t reprise_run_replay_file(const RepriseRun *run, const char **json);

/* ---- Verdicts ---- */

/* How a submitted run ended. */
typedef struct RepriseVerdict RepriseVerdict;

/* The server verified and stored it; the server never will; this device gave it up. */
#define REPRISE_ENDING_ACCEPTED 0
#define REPRISE_ENDING_REFUSED 1
#define REPRISE_ENDING_FAILED 2

/* What the server knows of how a run was played: see docs/score-integrity.md. */
#define REPRISE_LEVEL_OFFLINE 0
#define REPRISE_LEVEL_ONLINE 1
#define REPRISE_LEVEL_WITNESSED 2

typedef struct RepriseVerdictInfo {
    const char *run; /* The run's id. */
    const char *game;
    const char *code;    /* Unless it was accepted, a name such as "ticket_expired"; else NULL. */
    const char *detail;  /* The cause in words, or NULL likewise. */
    const char *receipt; /* If it was accepted, the server's signature over it; else NULL. */
    int32_t ending;      /* REPRISE_ENDING_... */
    int32_t level;       /* REPRISE_LEVEL_..., if it was accepted. */
} RepriseVerdictInfo;

/* What one board made of a run, when it arrived. */
typedef struct ReprisePlacing {
    uint64_t rank;      /* The player's; 0 if the board did not take the run. */
    const char *reason; /* Why it did not, such as "level_too_low"; else NULL. */
    int32_t improved;   /* 1 if the run changed the player's entry. */
} ReprisePlacing;

/* [disk] The oldest verdict that is not confirmed, or NULL if none comes within `timeout_ms`, which
 * may be 0. It is given again until it is confirmed, also after a restart. */
int32_t reprise_verdict_poll(const RepriseClient *client, uint32_t timeout_ms,
                             RepriseVerdict **verdict);

/* [disk] Deletes it from the store. Doing it twice is harmless. The handle is still yours. */
int32_t reprise_verdict_confirm(const RepriseClient *client, const RepriseVerdict *verdict);

void reprise_verdict_free(RepriseVerdict *verdict);

int32_t reprise_verdict_info(const RepriseVerdict *verdict, RepriseVerdictInfo *info);

/* A stat of an accepted run, as the server computed it. */
int32_t reprise_verdict_stat(const RepriseVerdict *verdict, const char *name, int64_t *value);

/* Where an accepted run stands on a board. */
int32_t reprise_verdict_placing(const RepriseVerdict *verdict, const char *board,
                                ReprisePlacing *placing);

/* ---- Boards ---- */

/* A part of a board's current period, best first. */
typedef struct ReprisePage ReprisePage;

typedef struct ReprisePageInfo {
    uint64_t total;       /* Entries on the whole board. */
    const char *next;     /* The cursor of the next page, or NULL. */
    const char *previous; /* That of the page before, or NULL. */
    uint32_t entries;     /* Entries on this page. */
} ReprisePageInfo;

typedef struct RepriseEntry {
    uint64_t rank; /* Equal values share one: 1, 2, 2, 4. */
    int64_t value;
    const char *player_id;
    const char *player_name; /* The player's own text: turn off rich text where it is shown. */
    const char *run;
    int32_t level; /* REPRISE_LEVEL_... */
} RepriseEntry;

/* [network] Up to `limit` entries, 1 to 1,000, from the top if `cursor` is NULL. */
int32_t reprise_page_fetch(const RepriseClient *client, const char *game, const char *board,
                           uint32_t limit, const char *cursor, ReprisePage **page);

/* [network] The page with a player in its middle. The server refuses if they have no entry. */
int32_t reprise_page_around(const RepriseClient *client, const char *game, const char *board,
                            uint32_t limit, const char *player_id, ReprisePage **page);

void reprise_page_free(ReprisePage *page);

int32_t reprise_page_info(const ReprisePage *page, ReprisePageInfo *info);

/* `index` counts from 0. */
int32_t reprise_page_entry(const ReprisePage *page, uint32_t index, RepriseEntry *entry);

#ifdef __cplusplus
}
#endif

#endif
