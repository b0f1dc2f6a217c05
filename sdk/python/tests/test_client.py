import inspect
import re
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from pathlib import Path
from threading import Event
from typing import Any

import pytest
import reprise
from reprise import (
    Client,
    Failure,
    Notice,
    Outcome,
    Priority,
    RepriseError,
    SendOptions,
    Stage,
    Status,
    Transport,
)

from three_ways import PATIENCE, in_range

AT_ONCE = timedelta()


def next_notice(client: Client, kind: type) -> Any:
    while not isinstance(notice := client.notice(PATIENCE), kind):
        assert notice
    return notice


def until(happened: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE.total_seconds()
    while not happened():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_store_keeps_its_identity_and_its_outbox_under_its_key(
    tmp_path: Path, bob: Client
) -> None:
    folder, key = str(tmp_path / "Älice"), bytes(range(32))
    alice = Client(folder, key)
    address, sent = alice.address(), alice.send(bob.address(), b"hello")
    with pytest.raises(RepriseError.InUse):
        Client(folder, key)
    del alice

    with pytest.raises(RepriseError.WrongKey):
        Client(folder, bytes(32))
    alice = Client(folder, key)
    assert (alice.address(), [pending.id for pending in alice.outbox()]) == (address, [sent])
    assert alice.safety_number(bob.address()) == bob.safety_number(address)


def test_a_message_is_followed_and_cancelled(alice: Client, bob: Client) -> None:
    options = SendOptions(key="once", lifetime=timedelta.max)
    sent = alice.send(bob.address(), b"hello", options)
    assert alice.send(bob.address(), b"hello", options) == sent
    [pending] = alice.outbox()
    assert alice.status(sent) == Status.WAITING(pending)
    assert pending.stage == Stage.UNSEALED
    assert pending.expires_at == datetime(9999, 1, 1, tzinfo=timezone.utc)

    assert [alice.cancel(sent), alice.cancel(sent)] == [True, False]
    cancelled = Outcome.FAILED(Failure.CANCELLED, may_have_arrived=False)
    assert alice.status(sent) == Status.ENDED(cancelled)
    ready = alice.events(PATIENCE)
    assert [(it.id, it.key, it.outcome) for it in ready.settled] == [(sent, "once", cancelled)]
    alice.confirm_events(ready)
    assert (alice.status(sent), alice.settled(AT_ONCE)) == (None, None)


def test_an_urgent_message_is_read_first(alice: Client, bob: Client) -> None:
    alice.send(bob.address(), b"later", SendOptions(priority=Priority.LOW))
    alice.send(bob.address(), b"now", SendOptions(priority=Priority.HIGH))
    with in_range(alice, bob):
        until(lambda: not alice.outbox())
    ready = bob.events(PATIENCE)
    assert [message.payload for message in ready.received] == [b"now", b"later"]
    bob.confirm_events(ready)
    assert bob.receive(AT_ONCE) is None


def test_a_relay_holds_a_message_while_its_recipient_is_away(
    server: str, alice: Client, bob: Client
) -> None:
    connection = bob.use_relay(server)
    next_notice(bob, Notice.RELAY_READY)
    connection.stop()

    alice.use_relay(server)
    sent = alice.send(bob.address(), b"hello")
    assert next_notice(alice, Notice.HELD) == Notice.HELD(sent, server.removeprefix("http://"))
    assert (alice.settled(AT_ONCE), bob.receive(AT_ONCE)) == (None, None)

    bob.use_relay(server)
    message, event = bob.receive(PATIENCE), alice.settled(PATIENCE)
    assert message is not None
    assert message.payload == b"hello"
    assert event is not None
    assert event.outcome.is_delivered()


def test_a_group_tells_who_got_a_message(server: str, device: Callable[[], Client]) -> None:
    alice, bob, carol = device(), device(), device()
    for member in bob, carol, alice:
        member.use_relay(server)
        next_notice(member, Notice.RELAY_READY)
    group = alice.create_group([bob.address()])
    alice.add_member(group, carol.address())
    until(lambda: [len(info.members) for info in alice.groups()] == [3])

    alice.send(group, b"hello, all")
    for member in bob, carol:
        [message] = member.events(PATIENCE).received
        assert (message.sender, message.group) == (alice.address(), group)
    [event] = alice.events(PATIENCE).settled
    assert event.members == {it.address(): Outcome.DELIVERED(b"") for it in (bob, carol)}

    alice.remove_member(group, bob.address())
    carol.leave_group(group)
    until(lambda: [info.members for info in alice.groups()] == [[alice.address()]])


def test_a_transport_that_raises_loses_its_link(alice: Client, bob: Client) -> None:
    failed = Event()

    class Broken(Transport):
        def send(self, packet: bytes) -> None:
            failed.set()
            raise OSError("the radio is off")

    link = alice.attach(bob.address(), Broken(), 20)
    alice.send(bob.address(), b"hello")
    assert failed.wait(PATIENCE.total_seconds())
    while next_notice(alice, Notice.REACHABLE).reachable:
        pass
    with pytest.raises(RepriseError.Closed):
        link.deliver([b"late"])
    with in_range(alice, bob):
        assert bob.receive(PATIENCE)


def test_a_detached_transport_is_not_called_again(alice: Client, bob: Client) -> None:
    sending, detached = Event(), Event()
    sent: list[bytes] = []

    class Slow(Transport):
        def send(self, packet: bytes) -> None:
            sent.append(packet)
            sending.set()
            detached.wait(PATIENCE.total_seconds())

    # The hello alone takes several packets of this size.
    link = alice.attach(bob.address(), Slow(), 20)
    assert sending.wait(PATIENCE.total_seconds())
    link.detach()
    detached.set()
    alice.shut_down()
    assert len(sent) == 1


def test_bad_input_is_named(alice: Client, bob: Client, tmp_path: Path) -> None:
    to, missing = bob.address(), str(tmp_path / "missing")
    mistyped = to[:-1] + ("q" if to[-1] != "q" else "p")
    cases: list[tuple[Callable[[], object], type[Exception], str]] = [
        (lambda: Client(missing, b"short"), RepriseError.InvalidInput, "32 bytes"),
        (lambda: alice.send(mistyped, b""), RepriseError.InvalidInput, "checksum"),
        (lambda: alice.safety_number("bob"), RepriseError.InvalidInput, "start with rp1"),
        (lambda: alice.create_group([to, ""]), RepriseError.InvalidInput, "address"),
        (lambda: alice.leave_group(to), RepriseError.InvalidInput, "group's id"),
        (lambda: alice.status("7"), RepriseError.InvalidInput, "message's id"),
        (lambda: alice.attach(to, Transport(), 19), RepriseError.InvalidInput, "at least 20"),
        (lambda: alice.send(to, bytes(2 << 20)), RepriseError.Refused, "the limit is"),
        (lambda: alice.send_file(to, missing, b""), RepriseError.Io, "missing"),
        (lambda: alice.use_relay("ftp://localhost"), RepriseError.Io, "ftp"),
    ]
    for call, error, words in cases:
        with pytest.raises(error, match=words):
            call()


def test_shutting_down_ends_a_wait_on_another_thread(alice: Client) -> None:
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(alice.receive, PATIENCE)
        alice.shut_down()
        assert isinstance(waiting.exception(), RepriseError.Closed)


def test_a_program_may_end_with_its_links_up(tmp_path: Path) -> None:
    program = """
import reprise, three_ways
alice, bob = reprise.Client("alice", bytes(32)), reprise.Client("bob", bytes(32))
link = three_ways.in_range(alice, bob)
link.__enter__()
for _ in range(20):
    alice.send(bob.address(), bytes(100_000))
assert bob.receive(three_ways.PATIENCE)
"""
    examples = Path(__file__).parent.parent / "examples"
    python = [sys.executable, "-c", f"import sys; sys.path.append({str(examples)!r})\n{program}"]
    ended = subprocess.run(python, cwd=tmp_path, timeout=60, capture_output=True, check=False)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_type_checkers_are_told_of_every_kind_of_error() -> None:
    declared = re.findall(r'(\w+): "type\[RepriseError\]"', inspect.getsource(reprise))
    assert declared == [kind.__name__ for kind in RepriseError.__subclasses__()]
