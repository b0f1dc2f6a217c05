"""Alice sends Bob a text and a file: by a relay, over the app's own link, and by a carrier.

Run `reprise serve`, then `python three_ways.py http://127.0.0.1:8080`.
"""

import secrets
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from reprise import Client, Link, Options, RepriseError, Stage, Transport

PATIENCE = timedelta(seconds=60)
MTU = 244  # A common one over Bluetooth Low Energy.
PICTURE = bytes(range(256)) * 200


class Radio(Transport):
    """Stands in for Bluetooth: what one end sends is delivered to the other end's link."""

    def __init__(self) -> None:
        self._other_end: Link
        self._tuned = threading.Event()

    def tune_to(self, other_end: Link) -> None:
        self._other_end = other_end
        self._tuned.set()

    def send(self, packet: bytes) -> None:
        self._tuned.wait()
        with suppress(RepriseError.Closed):
            self._other_end.deliver([packet])


@contextmanager
def in_range(one: Client, other: Client) -> Iterator[None]:
    there, back = Radio(), Radio()
    at_one = one.attach(other.address(), there, MTU)
    at_other = other.attach(one.address(), back, MTU)
    there.tune_to(at_other)
    back.tune_to(at_one)
    try:
        yield
    finally:
        at_one.detach()
        at_other.detach()


def write(alice: Client, bob: Client, folder: Path) -> None:
    (folder / "picture").write_bytes(PICTURE)
    alice.send(bob.address(), "héllo".encode())
    alice.send_file(bob.address(), str(folder / "picture"), note=b"picture")


def read(alice: Client, bob: Client, folder: Path) -> None:
    for _ in range(2):
        message = bob.receive(PATIENCE)
        assert message
        assert message.sender == alice.address()
        if message.file_size is None:
            print(f"Bob read {message.payload.decode()}")
        else:
            bob.save_file(message.id, str(folder / "copy"))
            assert (folder / "copy").read_bytes() == PICTURE
            print(f"Bob saved a {message.payload.decode()} of {message.file_size} bytes")
        bob.confirm(message.id)


def hear_back(alice: Client) -> None:
    for _ in range(2):
        event = alice.settled(PATIENCE)
        assert event
        assert event.outcome.is_delivered()
        alice.confirm_settled(event.id)
    print("Alice knows that both arrived")


def until_held(sender: Client) -> None:
    while any(pending.stage != Stage.IN_CUSTODY for pending in sender.outbox()):
        assert sender.notice(PATIENCE)


def by_relay(alice: Client, bob: Client, folder: Path, url: str) -> None:
    alice.use_relay(url)
    bob.use_relay(url)
    write(alice, bob, folder)
    read(alice, bob, folder)
    hear_back(alice)


def by_own_link(alice: Client, bob: Client, folder: Path) -> None:
    write(alice, bob, folder)
    with in_range(alice, bob):
        read(alice, bob, folder)
        hear_back(alice)


def by_carrier(alice: Client, bob: Client, carol: Client, folder: Path) -> None:
    write(alice, bob, folder)
    with in_range(carol, alice):
        until_held(alice)
    with in_range(carol, bob):
        read(alice, bob, folder)
        # Once Carol holds this, she holds the acknowledgements that went before it.
        bob.send(alice.address(), b"thanks")
        until_held(bob)
    with in_range(carol, alice):
        hear_back(alice)


def main(url: str) -> None:
    with tempfile.TemporaryDirectory() as temporary, ExitStack() as clients:
        folder = Path(temporary)

        def device(carry: bool = False) -> Client:
            # A real app keeps its folder, and keeps the key in the system's keychain.
            store = tempfile.mkdtemp(dir=folder)
            client = Client(store, secrets.token_bytes(32), Options(carry=carry))
            clients.callback(client.shut_down)
            return client

        print("By a relay")
        by_relay(device(), device(), folder, url)
        print("Over the app's own link")
        alice, bob = device(), device()
        by_own_link(alice, bob, folder)
        print("By a carrier")
        by_carrier(alice, bob, device(carry=True), folder)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__))
