"""Alice plays with no network, closes the app, and is ranked when she next opens it online.

Run `reprise serve`, then `python play_offline.py http://127.0.0.1:8080`.
"""

import secrets
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from reprise import Client, Games

PATIENCE = timedelta(seconds=60)


@contextmanager
def app(folder: str, key: bytes, url: str) -> Iterator[Games]:
    client = Client(folder, key)
    try:
        yield Games(client, url)
    finally:
        client.shut_down()


@contextmanager
def no_network() -> Iterator[str]:
    """Stands in for flight mode: the URL of a port where nothing listens."""
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{deaf.getsockname()[1]}"


def play(games: Games) -> None:
    """A real app also starts its game with `run.seed()`, and steps it with the same inputs."""
    run = games.start(games.game("asteroids"))
    print(f"The ticket is {run.start().name.lower()}")
    for frame in range(100):
        run.record(frame // 10)
    run.submit()  # On disk from here on.


def main(url: str) -> None:
    key = secrets.token_bytes(32)  # A real app keeps its folder, and this in the keychain.
    with tempfile.TemporaryDirectory() as folder:
        with app(folder, key, url) as games:
            games.rename("Alice")
            print(f"Ready for {games.stock_up(games.game('asteroids'))} runs")

        with no_network() as nowhere, app(folder, key, nowhere) as games:
            play(games)
            print(f"Waiting: {len(games.waiting())}")

        with app(folder, key, url) as games:
            verdict = games.verdict(PATIENCE)
            if not verdict or not verdict.ending.is_accepted():
                sys.exit(f"The run was not accepted: {verdict}")
            games.confirm_verdict(verdict.id)
            for entry in games.board("asteroids", "main").entries:
                print(f"{entry.rank}. {entry.player.name}, {entry.level.name.lower()}")


if __name__ == "__main__":
    main(sys.argv[1])
