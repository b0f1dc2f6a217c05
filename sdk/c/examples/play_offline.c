/* Three launches of a game: one gets ready, one plays with no network, and one is ranked.
 *
 *     play_offline FOLDER URL prepare|play|sync
 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "reprise.h"

#define GAME "asteroids"
#define BOARD "main"

enum { TURN_RIGHT = 2, FIRE = 8 };
enum { FRAMES = 120, PATIENCE_MS = 60000 };
/* The scene of Asteroids: a header, then a record for each body that starts with kind, x and y. */
enum { HEADER_WORDS = 14, RECORD_WORDS = 8, FIELD = 65536 };
enum { COLUMNS = 48, ROWS = 16 };

static void fail(const char *cause) {
    fprintf(stderr, "%s\n", cause);
    exit(1);
}

static void check(int32_t status) {
    if (status != REPRISE_OK) fail(reprise_error());
}

/* A real game keeps its key in the system's keychain, away from the store. */
static void load_key(const char *folder, uint8_t key[REPRISE_KEY_BYTES]) {
    char path[4096];
    snprintf(path, sizeof path, "%s.key", folder);
    FILE *file = fopen(path, "rb");
    if (file) {
        if (fread(key, REPRISE_KEY_BYTES, 1, file) != 1) fail("the key cannot be read");
    } else {
        check(reprise_key_generate(key, REPRISE_KEY_BYTES));
        file = fopen(path, "wb");
        if (!file || fwrite(key, REPRISE_KEY_BYTES, 1, file) != 1) fail("the key cannot be saved");
    }
    fclose(file);
}

static void prepare(const RepriseClient *client, const RepriseGame *game) {
    uint32_t tickets;
    check(reprise_client_rename(client, "Alice"));
    check(reprise_game_stock_up(client, game, &tickets));
    printf("Ready for %" PRIu32 " runs\n", tickets);
}

/* The field wraps, and its origin is in the middle. */
static void plot(char screen[ROWS][COLUMNS], const int32_t *place, char mark) {
    uint16_t x = (uint16_t)(place[0] + FIELD / 2), y = (uint16_t)(place[1] + FIELD / 2);
    screen[y * ROWS / FIELD][x * COLUMNS / FIELD] = mark;
}

/* reprise_draw returns the address of a length, which that many words follow. */
static void draw(const RepriseRun *run) {
    RepriseNumber scene;
    uint32_t count;
    check(reprise_run_call(run, "reprise_draw", NULL, 0, &scene));
    uint32_t address = (uint32_t)scene.integer;
    check(reprise_run_read(run, address, (uint8_t *)&count, sizeof count));
    static int32_t words[16000];
    if (count < HEADER_WORDS || count > sizeof words / sizeof *words) fail("the scene is unknown");
    check(reprise_run_read(run, address + 4, (uint8_t *)words, count * 4));

    char screen[ROWS][COLUMNS];
    memset(screen, ' ', sizeof screen);
    for (uint32_t at = HEADER_WORDS; at + RECORD_WORDS <= count; at += RECORD_WORDS) {
        plot(screen, &words[at + 1], words[at] == 0 ? 'O' : '.');
    }
    plot(screen, words, 'A');
    for (int row = 0; row < ROWS; row++) printf("|%.*s|\n", COLUMNS, screen[row]);
}

/* A real game steps at the manifest's tick rate, on the player's input, and draws every frame. */
static void play(const RepriseClient *client, const RepriseGame *game) {
    RepriseRun *run;
    RepriseRunInfo info;
    check(reprise_run_start(client, game, NULL, &run));
    check(reprise_run_info(run, &info));
    if (info.start == REPRISE_START_PRACTICE) puts("This run will not be ranked");

    int32_t is_over = 0;
    for (int frame = 0; frame < FRAMES && !is_over; frame++) {
        check(reprise_run_step(run, TURN_RIGHT | FIRE, &is_over));
    }
    draw(run);

    int64_t score;
    check(reprise_run_stat(run, "score", &score));
    check(reprise_run_submit(run)); /* On disk from here on. */
    printf("Scored %" PRId64 "\n", score);
    reprise_run_free(run);
}

static void show_verdict(const RepriseVerdict *verdict) {
    RepriseVerdictInfo info;
    check(reprise_verdict_info(verdict, &info));
    if (info.ending == REPRISE_ENDING_ACCEPTED) {
        ReprisePlacing placing;
        check(reprise_verdict_placing(verdict, BOARD, &placing));
        printf("Ranked %" PRIu64 "\n", placing.rank);
    } else {
        printf("Not ranked: %s\n", info.detail);
    }
}

static uint32_t waiting(const RepriseClient *client) {
    uint32_t runs;
    check(reprise_client_waiting(client, &runs));
    return runs;
}

/* A real game polls now and then with no timeout, whatever is on the screen. */
static void show_verdicts(const RepriseClient *client) {
    check(reprise_client_network_is_back(client));
    for (;;) {
        RepriseVerdict *verdict;
        check(reprise_verdict_poll(client, waiting(client) ? PATIENCE_MS : 0, &verdict));
        if (!verdict) return;
        show_verdict(verdict);
        check(reprise_verdict_confirm(client, verdict));
        reprise_verdict_free(verdict);
    }
}

static void show_board(const RepriseClient *client) {
    static const char *const levels[] = {"offline", "online", "witnessed"};
    ReprisePage *page;
    ReprisePageInfo info;
    check(reprise_page_fetch(client, GAME, BOARD, 10, NULL, &page));
    check(reprise_page_info(page, &info));
    for (uint32_t index = 0; index < info.entries; index++) {
        RepriseEntry entry;
        check(reprise_page_entry(page, index, &entry));
        printf("%" PRIu64 ". %s, %" PRId64 ", %s\n", entry.rank, entry.player_name, entry.value,
               levels[entry.level]);
    }
    reprise_page_free(page);
}

int main(int count, char **arguments) {
    const char *usage = "usage: play_offline FOLDER URL prepare|play|sync";
    if (count != 4) fail(usage);
    if (reprise_abi_version() != REPRISE_ABI_VERSION) fail("the library is of another release");
    const char *folder = arguments[1], *url = arguments[2], *launch = arguments[3];

    uint8_t key[REPRISE_KEY_BYTES];
    RepriseClient *client;
    RepriseGame *game;
    load_key(folder, key);
    check(reprise_client_open(folder, key, sizeof key, url, &client));
    check(reprise_game_fetch(client, GAME, NULL, &game));

    if (strcmp(launch, "prepare") == 0) {
        prepare(client, game);
    } else if (strcmp(launch, "play") == 0) {
        play(client, game);
    } else if (strcmp(launch, "sync") == 0) {
        show_verdicts(client);
        show_board(client);
    } else {
        fail(usage);
    }
    reprise_game_free(game);
    reprise_client_free(client);
    return 0;
}
