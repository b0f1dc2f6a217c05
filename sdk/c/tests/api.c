/* The header's promises, against a server that has tests/game.toml and vectors/walker-traps.toml.
 *
 *     api CHECKOUT URL URL_OF_NO_SERVER
 */

#include <fenv.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "reprise.h"

#define EXPECT(truth) expect(truth, __LINE__, #truth)
#define OK(call) EXPECT((call) == REPRISE_OK)
#define FAILS(call, status, words) EXPECT((call) == (status) && strstr(reprise_error(), words))
#define INVALID(call, words) FAILS(call, REPRISE_INVALID_INPUT, words)
#define NEEDS(name, call) INVALID(call, name " is NULL")
#define SAME(text, other) EXPECT(strcmp(text, other) == 0)

enum { LOSE_A_LIFE = 15, PATIENCE_MS = 120000 };

static const char *checkout, *url, *no_server;
static const uint8_t key[REPRISE_KEY_BYTES] = {1};
static RepriseGame *walker;

static void expect(int truth, int line, const char *text) {
    if (truth) return;
    fprintf(stderr, "api.c:%d: %s\nthe last error: %s\n", line, text, reprise_error());
    exit(1);
}

static uint32_t read_file(const char *name, void *buffer, size_t room) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", checkout, name);
    FILE *file = fopen(path, "rb");
    EXPECT(file != NULL);
    size_t length = fread(buffer, 1, room, file);
    fclose(file);
    EXPECT(length < room);
    return (uint32_t)length;
}

static int32_t load_walker(const char *manifest, RepriseGame **game) {
    uint8_t module[4096];
    uint32_t length = read_file("vectors/walker.wasm", module, sizeof module);
    return reprise_game_load(manifest, module, length, game);
}

static RepriseGame *load(const char *manifest_name) {
    char manifest[4096] = "";
    RepriseGame *game;
    read_file(manifest_name, manifest, sizeof manifest);
    OK(load_walker(manifest, &game));
    return game;
}

static RepriseClient *open_client(const char *folder, const char *server) {
    RepriseClient *client;
    OK(reprise_client_open(folder, key, sizeof key, server, &client));
    return client;
}

static RepriseRunInfo info_of(const RepriseRun *run) {
    RepriseRunInfo info;
    OK(reprise_run_info(run, &info));
    return info;
}

static int32_t step(const RepriseRun *run, uint64_t input) {
    int32_t is_over = -1;
    OK(reprise_run_step(run, input, &is_over));
    return is_over;
}

/* With a stock, since a busy server may be too slow to give a fresh ticket. */
static RepriseRun *play(const RepriseClient *client, const RepriseGame *game, int frames) {
    RepriseRun *run;
    uint32_t tickets;
    OK(reprise_game_stock_up(client, game, &tickets));
    OK(reprise_run_start(client, game, NULL, &run));
    EXPECT(tickets > 0 && info_of(run).start != REPRISE_START_PRACTICE);
    for (int frame = 0; frame < frames; frame++) step(run, 1);
    return run;
}

static RepriseVerdict *take_verdict(const RepriseClient *client, RepriseVerdictInfo *info) {
    RepriseVerdict *verdict;
    OK(reprise_verdict_poll(client, PATIENCE_MS, &verdict));
    OK(reprise_verdict_info(verdict, info));
    OK(reprise_verdict_confirm(client, verdict));
    return verdict;
}

static void expect_nothing_more(const RepriseClient *client) {
    uint32_t waiting;
    RepriseVerdict *verdict;
    OK(reprise_client_waiting(client, &waiting));
    OK(reprise_verdict_poll(client, 0, &verdict));
    EXPECT(waiting == 0 && verdict == NULL);
}

/* The stats are those of "a seed with its top bit set" in vectors/cases.json. */
static void a_practice_run_computes_what_v8_does_and_outlives_its_game(void) {
    RepriseGame *game = load("vectors/walker.toml");
    RepriseRun *run;
    OK(reprise_run_practice(game, UINT64_MAX, &run));
    reprise_game_free(game);
    EXPECT(!step(run, 7) && !step(run, 0) && !step(run, 9));
    OK(reprise_run_submit(run));

    int64_t score;
    RepriseNumber number = {.integer = 1};
    OK(reprise_run_stat(run, "score", &score));
    OK(reprise_run_call(run, "reprise_stat", &number, 1, NULL));
    OK(reprise_run_call(run, "reprise_stat", &number, 1, &number));
    EXPECT(score == 104 && number.integer == -121988670295406);
    RepriseRunInfo info = info_of(run);
    EXPECT(info.seed == UINT64_MAX && info.frames == 3 && info.id == NULL);
    reprise_run_free(run);
}

static void bad_input_is_named(void) {
    RepriseGame *game = walker;
    char manifest[4096] = "";
    read_file("vectors/walker.toml", manifest, sizeof manifest);
    INVALID(load_walker("nmae = 1", &game), "nmae");
    EXPECT(game == NULL);
    FAILS(reprise_game_load(manifest, key, sizeof key, &game), REPRISE_MODULE_FAILED, "refused");

    RepriseClient *client = open_client("é one", url), *other;
    uint8_t new_key[REPRISE_KEY_BYTES];
    OK(reprise_key_generate(new_key, sizeof new_key));
    INVALID(reprise_key_generate(new_key, 16), "32 bytes");
    INVALID(reprise_client_open("other", key, 16, url, &other), "32 bytes");
    INVALID(reprise_client_open("", key, sizeof key, url, &other), "folder is empty");
    INVALID(reprise_client_open("other", key, sizeof key, "no URL", &other), "http");
    INVALID(reprise_client_rename(client, "\xff"), "name is not UTF-8");
    FAILS(reprise_game_fetch(client, "chess", NULL, &game), REPRISE_SERVER_REFUSED, "not_found");
    FAILS(reprise_client_open("é one", key, sizeof key, url, &other), REPRISE_IN_USE, "é one");
    reprise_client_free(client);
    FAILS(reprise_client_open("é one", new_key, sizeof key, url, &other), REPRISE_WRONG_KEY, "key");
}

static void null_is_refused_or_ignored(void) {
    RepriseClient *client;
    RepriseGame *game;
    RepriseRun *run;
    RepriseVerdict *verdict;
    ReprisePage *page;
    int64_t value;
    NEEDS("key", reprise_key_generate(NULL, sizeof key));
    NEEDS("client", reprise_client_open(NULL, NULL, 0, NULL, NULL));
    NEEDS("folder", reprise_client_open(NULL, NULL, 0, NULL, &client));
    NEEDS("key", reprise_client_open("null", NULL, sizeof key, url, &client));
    NEEDS("client", reprise_client_player(NULL, NULL));
    NEEDS("client", reprise_client_rename(NULL, NULL));
    NEEDS("client", reprise_client_waiting(NULL, NULL));
    NEEDS("client", reprise_client_network_is_back(NULL));
    NEEDS("module", reprise_game_load("", NULL, 1, &game));
    NEEDS("client", reprise_game_fetch(NULL, NULL, NULL, &game));
    NEEDS("info", reprise_game_info(walker, NULL));
    NEEDS("client", reprise_game_stock_up(NULL, NULL, NULL));
    NEEDS("client", reprise_run_start(NULL, NULL, NULL, &run));
    NEEDS("run", reprise_run_practice(walker, 0, NULL));
    NEEDS("run", reprise_run_info(NULL, NULL));
    NEEDS("run", reprise_run_step(NULL, 0, NULL));
    NEEDS("run", reprise_run_stat(NULL, NULL, &value));
    NEEDS("arguments", reprise_run_call(NULL, NULL, NULL, 1, NULL));
    NEEDS("run", reprise_run_read(NULL, 0, NULL, 1));
    NEEDS("run", reprise_run_checkpoint(NULL));
    NEEDS("run", reprise_run_replay_file(NULL, NULL));
    NEEDS("run", reprise_run_save(NULL));
    NEEDS("run", reprise_run_submit(NULL));
    NEEDS("run", reprise_run_discard(NULL));
    NEEDS("client", reprise_verdict_poll(NULL, 0, &verdict));
    NEEDS("client", reprise_verdict_confirm(NULL, NULL));
    NEEDS("verdict", reprise_verdict_info(NULL, NULL));
    NEEDS("verdict", reprise_verdict_stat(NULL, NULL, NULL));
    NEEDS("verdict", reprise_verdict_placing(NULL, NULL, NULL));
    NEEDS("client", reprise_page_fetch(NULL, NULL, NULL, 1, NULL, &page));
    NEEDS("client", reprise_page_around(NULL, NULL, NULL, 1, NULL, &page));
    NEEDS("page", reprise_page_info(NULL, NULL));
    NEEDS("page", reprise_page_entry(NULL, 0, NULL));
    EXPECT(!client && !game && !run && !verdict && !page);
    reprise_client_free(NULL);
    reprise_game_free(NULL);
    reprise_run_free(NULL);
    reprise_verdict_free(NULL);
    reprise_page_free(NULL);
}

static void a_shipped_game_is_practice_until_there_is_a_server(void) {
    RepriseClient *client = open_client("shipped", no_server);
    RepriseGame *fetched;
    RepriseRun *run;
    FAILS(reprise_game_fetch(client, "walker", NULL, &fetched), REPRISE_UNREACHABLE, "reached");
    OK(reprise_run_start(client, walker, NULL, &run));
    EXPECT(info_of(run).start == REPRISE_START_PRACTICE && !step(run, 1));
    reprise_run_free(run);
    expect_nothing_more(client);
    reprise_client_free(client);

    client = open_client("shipped", url);
    RepriseGameInfo ours, theirs;
    OK(reprise_game_info(walker, &ours));
    OK(reprise_game_fetch(client, ours.name, ours.version, &fetched));
    OK(reprise_game_info(fetched, &theirs));
    SAME(ours.version, theirs.version);
    EXPECT(theirs.tick_rate == 60 && theirs.input_bits == 4);
    reprise_game_free(fetched);
    reprise_client_free(client);
}

static void a_frame_that_is_refused_is_not_recorded(void) {
    RepriseClient *client = open_client("refused frames", url);
    RepriseRun *run = play(client, walker, 1);
    int32_t is_over;
    INVALID(reprise_run_step(run, 16, &is_over), "wider than 4 bits");
    NEEDS("is_over", reprise_run_step(run, 1, NULL));
    EXPECT(!step(run, LOSE_A_LIFE) && !step(run, LOSE_A_LIFE) && step(run, LOSE_A_LIFE) == 1);
    INVALID(reprise_run_step(run, 1, &is_over), "ended after 4 frames");
    OK(reprise_run_save(run));
    OK(reprise_run_submit(run));
    INVALID(reprise_run_submit(run), "has ended");

    RepriseVerdict *unconfirmed;
    RepriseVerdictInfo info;
    OK(reprise_verdict_poll(client, PATIENCE_MS, &unconfirmed));
    RepriseVerdict *verdict = take_verdict(client, &info);
    EXPECT(info.ending == REPRISE_ENDING_ACCEPTED && info.receipt && !info.code);
    SAME(info.run, info_of(run).id);
    SAME(info.game, "walker");

    int64_t ours, theirs;
    ReprisePlacing placing;
    OK(reprise_run_stat(run, "state", &ours));
    OK(reprise_verdict_stat(unconfirmed, "state", &theirs));
    OK(reprise_verdict_placing(verdict, "finishers", &placing));
    EXPECT(ours == theirs && placing.rank == 1 && placing.improved && !placing.reason);
    INVALID(reprise_verdict_stat(verdict, "luck", &theirs), "luck");
    expect_nothing_more(client);
    reprise_client_free(client);
    reprise_client_free(open_client("refused frames", url)); /* An ended run does not hold it. */
    reprise_verdict_free(unconfirmed);
    reprise_verdict_free(verdict);
    reprise_run_free(run);
}

static void a_run_that_is_freed_after_its_client_is_submitted(void) {
    RepriseClient *client = open_client("freed", url);
    RepriseRun *discarded = play(client, walker, 2), *full = play(client, walker, 20);
    int32_t is_over;
    FAILS(reprise_run_step(full, 1, &is_over), REPRISE_FULL, "20 frames");
    reprise_client_free(client);
    OK(reprise_run_discard(discarded));
    INVALID(reprise_run_step(discarded, 1, &is_over), "has ended");
    reprise_run_free(discarded);
    reprise_run_free(full);

    client = open_client("freed", url);
    RepriseVerdictInfo info;
    ReprisePlacing placing;
    RepriseVerdict *verdict = take_verdict(client, &info);
    OK(reprise_verdict_placing(verdict, "finishers", &placing));
    EXPECT(placing.rank == 0 && placing.reason);
    expect_nothing_more(client);
    reprise_verdict_free(verdict);
    reprise_client_free(client);
}

/* The two tests before have left an entry each. */
static void a_board_is_read_in_pages_and_around_a_player(void) {
    RepriseClient *client = open_client("freed", url);
    const char *player;
    OK(reprise_client_rename(client, "Zoë 🚀"));
    OK(reprise_client_player(client, &player));

    ReprisePage *first, *second, *around;
    ReprisePageInfo info;
    RepriseEntry top, next, own;
    OK(reprise_page_fetch(client, "walker", "main", 1, NULL, &first));
    OK(reprise_page_info(first, &info));
    EXPECT(info.total == 2 && info.entries == 1 && info.next && !info.previous);
    OK(reprise_page_fetch(client, "walker", "main", 1, info.next, &second));
    OK(reprise_page_info(second, &info));
    EXPECT(!info.next && info.previous);
    OK(reprise_page_entry(first, 0, &top));
    OK(reprise_page_entry(second, 0, &next));
    EXPECT(top.rank == 1 && top.value >= next.value && strcmp(top.run, next.run) != 0);
    INVALID(reprise_page_entry(first, 1, &top), "index is 1");

    OK(reprise_page_around(client, "walker", "main", 1, player, &around));
    OK(reprise_page_entry(around, 0, &own));
    SAME(own.player_id, player);
    reprise_client_free(client);
    SAME(own.player_name, "Zoë 🚀");
    reprise_page_free(first);
    reprise_page_free(second);
    reprise_page_free(around);
}

static void a_trap_is_an_error_here_and_a_refusal_there(void) {
    RepriseClient *client = open_client("traps", url);
    RepriseGame *game = load("vectors/walker-traps.toml");
    RepriseRun *run = play(client, game, 5);
    int32_t is_over;
    FAILS(reprise_run_step(run, 1, &is_over), REPRISE_MODULE_FAILED, "at frame 5");
    OK(reprise_run_submit(run));

    RepriseVerdictInfo info;
    int64_t score;
    RepriseVerdict *verdict = take_verdict(client, &info);
    EXPECT(info.ending == REPRISE_ENDING_REFUSED && strstr(info.detail, "at frame 5"));
    SAME(info.code, "trapped");
    INVALID(reprise_verdict_stat(verdict, "score", &score), "not accepted");
    reprise_verdict_free(verdict);
    reprise_run_free(run);
    reprise_game_free(game);
    reprise_client_free(client);
}

static void having_no_room_for_a_run_costs_no_attempt(void) {
    RepriseClient *client = open_client("challenge", url);
    RepriseRun *runs[REPRISE_MAX_RUNS], *attempt;
    for (int at = 0; at < REPRISE_MAX_RUNS; at++) OK(reprise_run_practice(walker, 0, &runs[at]));
    FAILS(reprise_run_start(client, walker, "cup", &attempt), REPRISE_FULL, "free one");
    reprise_run_free(runs[0]);
    OK(reprise_run_start(client, walker, "cup", &runs[0]));
    EXPECT(info_of(runs[0]).start == REPRISE_START_CHALLENGE);
    for (int at = 0; at < REPRISE_MAX_RUNS; at++) reprise_run_free(runs[at]);
    FAILS(reprise_run_start(client, walker, "cup", &attempt), REPRISE_SERVER_REFUSED, "attempts");
    reprise_client_free(client);
}

static void a_replay_file_has_the_checkpoints_and_the_last_stats(void) {
    RepriseClient *client = open_client("checkpoints", url);
    RepriseRun *run = play(client, walker, 2);
    int64_t early, late;
    const char *file;
    OK(reprise_run_checkpoint(run));
    OK(reprise_run_stat(run, "score", &early));
    for (int frame = 0; frame < 10; frame++) step(run, 1);
    OK(reprise_run_stat(run, "score", &late));
    INVALID(reprise_run_replay_file(run, &file), "has not ended");
    OK(reprise_run_discard(run));
    INVALID(reprise_run_checkpoint(run), "has ended");
    OK(reprise_run_replay_file(run, &file));

    char part[128];
    const char *noted = "\"checkpoints\":[{\"frames\":2,\"stats\":{\"score\":%lld,";
    snprintf(part, sizeof part, noted, (long long)early);
    EXPECT(strstr(file, part) != NULL);
    snprintf(part, sizeof part, "\"frames\":12,\"stats\":{\"score\":%lld,", (long long)late);
    EXPECT(strstr(file, part) != NULL);
    reprise_run_free(run);
    reprise_client_free(client);

    OK(reprise_run_practice(walker, 0, &run));
    OK(reprise_run_checkpoint(run));
    INVALID(reprise_run_replay_file(run, &file), "practice");
    reprise_run_free(run);
}

static void a_module_computes_alike_in_any_floating_point_mode(void) {
    /* Its stat is the bits of 1.0 / (index + 3). */
    static const char module[] =
        "\0asm\1\0\0\0"
        "\x01\x0f\3\x60\1\x7e\0\x60\1\x7e\1\x7f\x60\1\x7f\1\x7e"
        "\x03\x04\3\0\1\2"
        "\x07\x2e\3\14reprise_init\0\0\14reprise_step\0\1\14reprise_stat\0\2"
        "\x0a\x17\3\2\0\x0b\4\0\x41\0\x0b\15\0\x41\1\xb7\x20\0\x41\3\x6a\xb7\xa3\xbd\x0b";
    const char *manifest = "name = 'a'\nmodule = 'a.wasm'\ninput_bits = 1\nstats = ['score']";
    RepriseGame *game;
    RepriseRun *run;
    int64_t third;
    OK(reprise_game_load(manifest, (const uint8_t *)module, sizeof module - 1, &game));
    OK(reprise_run_practice(game, 0, &run));

    volatile double one = 1, three = 3, nearest = one / three;
    EXPECT(!fesetround(FE_UPWARD));
    OK(reprise_run_stat(run, "score", &third));
    EXPECT(third == 0x3fd5555555555555);
    EXPECT(one / three > nearest); /* The thread has its own mode back. */
    EXPECT(!fesetround(FE_TONEAREST));
    reprise_run_free(run);
    reprise_game_free(game);
}

static void *step_and_fail(void *run) {
    SAME(reprise_error(), "");
    for (int frame = 0; frame < 5; frame++) step(run, 1);
    NEEDS("run", reprise_run_save(NULL));
    return NULL;
}

static void threads_share_a_run_and_not_their_errors(void) {
    RepriseRun *run;
    pthread_t threads[4];
    OK(reprise_run_practice(walker, 1, &run));
    NEEDS("game", reprise_game_info(NULL, NULL));
    for (int at = 0; at < 4; at++) EXPECT(!pthread_create(&threads[at], NULL, step_and_fail, run));
    for (int at = 0; at < 4; at++) EXPECT(!pthread_join(threads[at], NULL));
    SAME(reprise_error(), "game is NULL");
    EXPECT(info_of(run).frames == 20);
    reprise_run_free(run);
}

int main(int count, char **arguments) {
    EXPECT(count == 4);
    checkout = arguments[1], url = arguments[2], no_server = arguments[3];
    walker = load("sdk/c/tests/game.toml");

    a_practice_run_computes_what_v8_does_and_outlives_its_game();
    bad_input_is_named();
    null_is_refused_or_ignored();
    a_shipped_game_is_practice_until_there_is_a_server();
    a_frame_that_is_refused_is_not_recorded();
    a_run_that_is_freed_after_its_client_is_submitted();
    a_board_is_read_in_pages_and_around_a_player();
    a_trap_is_an_error_here_and_a_refusal_there();
    having_no_room_for_a_run_costs_no_attempt();
    a_replay_file_has_the_checkpoints_and_the_last_stats();
    a_module_computes_alike_in_any_floating_point_mode();
    threads_share_a_run_and_not_their_errors();

    reprise_game_free(walker);
    puts("The C API's tests passed");
    return 0;
}
