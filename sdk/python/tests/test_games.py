import json
from datetime import timedelta
from typing import Any

import pytest
from reprise import (
    Check,
    Client,
    Ending,
    Games,
    Recording,
    RepriseError,
    Start,
    Verdict,
    replay_file,
    replay_inputs,
)

from play_offline import no_network
from three_ways import PATIENCE, in_range

INPUTS = [frame // 10 for frame in range(100)]


def variant(value: object, kind: type) -> Any:
    """The generated variants have no types that a checker can narrow to."""
    assert isinstance(value, kind)
    return value


def play(run: Recording) -> Recording:
    for keys in INPUTS:
        run.record(keys)
    return run


def take_verdict(games: Games) -> Verdict:
    verdict = games.verdict(PATIENCE)
    assert verdict
    games.confirm_verdict(verdict.id)
    return verdict


def test_a_run_is_ranked_and_read_back(alice: Client, server: str) -> None:
    games = Games(alice, server)
    game, player = games.game("asteroids"), games.rename("Zoë 🚀")
    assert (game.manifest().input_bits, game.manifest().rules[0].name) == (4, "lives")
    assert games.stock_up(game) == games.tickets_left(game) == 10
    run = play(games.start(game))
    submitted = run.submit()

    verdict = take_verdict(games)
    assert (verdict.id, verdict.ticket) == (submitted, run.ticket())
    stats = variant(verdict.ending, Ending.ACCEPTED).stats
    entry = games.entry("asteroids", "main", player.id)
    assert entry
    assert (entry.player, entry.value) == (player, stats["score"])
    assert games.board("asteroids", "main", limit=1, level=entry.level).entries == [entry]
    replay = games.replay(entry.run)
    assert (replay.seed, replay_inputs(replay, game)) == (run.seed(), INPUTS)
    assert (games.waiting(), alice.settled(timedelta(0))) == ([], None)


def test_a_false_claim_is_refused_and_keeps_its_tape(alice: Client, server: str) -> None:
    games = Games(alice, server)
    run = play(games.start(games.game("asteroids")))
    with pytest.raises(RepriseError.InvalidInput, match="wider than 4 bits"):
        run.record(16)
    run.submit({"score": 2**63 - 1})
    with pytest.raises(RepriseError.Refused, match="ended"):
        run.record(0)

    verdict = take_verdict(games)
    assert variant(verdict.ending, Ending.REFUSED).code == "result_mismatch"
    file = json.loads(replay_file(verdict.replay))
    assert (file["seed"], file["frames"]) == (str(run.seed()), len(INPUTS))


def test_a_friend_verifies_a_challenge(alice: Client, bob: Client, server: str) -> None:
    mine, theirs = Games(alice, server), Games(bob, server)
    run = play(mine.practice(mine.game("asteroids"), 2**64 - 1))
    assert run.start() == Start.PRACTICE
    honest, boast = run.replay(), run.replay()
    boast.stats = {"score": 1_000_000}
    checks = []
    with in_range(alice, bob):
        for replay in [honest, boast]:
            mine.send_challenge(bob.address(), replay)
            challenge = theirs.challenge(PATIENCE)
            assert challenge
            assert (challenge.sender, challenge.replay) == (alice.address(), replay)
            theirs.confirm_challenge(challenge.id)
            checks.append(challenge.check)
    assert variant(checks[0], Check.VERIFIED).stats["wave"] == 1
    assert variant(checks[1], Check.DISPROVED).code == "result_mismatch"


def test_errors_tell_the_network_from_the_server(alice: Client, bob: Client, server: str) -> None:
    with pytest.raises(RepriseError.Server, match="game_not_found"):
        Games(alice, server).game("chess")
    with no_network() as nowhere, pytest.raises(RepriseError.Unreachable):
        Games(bob, nowhere).player()
