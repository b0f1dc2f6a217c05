import os
import re
import subprocess
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from reprise import Client, Options, RepriseError, Telemetry, TelemetrySchema

SCHEMA = TelemetrySchema(
    counted={"saves_failed": ["disk_full"]}, timed={"levels_loaded": ["cave"]}, queues=["saves"]
)


def counts_at(metrics: str) -> dict[str, str]:
    with build_opener(ProxyHandler({})).open(metrics) as answer:
        samples = r'events_total\{app="demo",kind="(\w+)",reason="\w+"\} (\d+)'
        return dict(re.findall(samples, answer.read().decode()))


def test_the_apps_events_and_the_clients_are_counted_exactly(
    urls: list[str], tmp_path: Path, bob: Client
) -> None:
    add = [os.environ["REPRISE_BIN"], "telemetry", "add", "demo"]
    key = subprocess.check_output(add, cwd=tmp_path, env={}, text=True).strip()
    telemetry = Telemetry(str(tmp_path / "alice"), urls[0], key, SCHEMA)
    alice = Client(str(tmp_path / "alice"), bytes(32), Options(telemetry=telemetry))
    telemetry.emit("saves_failed", "disk_full")
    assert (telemetry.is_on(), telemetry.stats().handed) == (False, 0)

    telemetry.turn_on()
    for _ in range(2_000):
        telemetry.emit("saves_failed", "disk_full")
    telemetry.emit("levels_loaded", "cave", 420)
    telemetry.depth("saves", 3)
    alice.cancel(alice.send(bob.address(), b"hello"))
    alice.shut_down()
    telemetry.flush()

    books = telemetry.stats()
    assert books.sent + books.dropped.held_back == books.handed == 2_002
    assert books.sent < 600
    assert counts_at(urls[1]) == {"saves_failed": "2000", "levels_loaded": "1", "sends_failed": "1"}


def test_only_declared_names_are_taken(server: str, tmp_path: Path) -> None:
    with pytest.raises(RepriseError.InvalidInput, match="cannot declare"):
        Telemetry(str(tmp_path), server, "key", TelemetrySchema(counted={"Ada": ["x"]}))
    telemetry = Telemetry(str(tmp_path), server, "key", SCHEMA)
    with pytest.raises(RepriseError.InvalidInput, match="not declared"):
        telemetry.emit("saves_failed", "ada_at_example_org")
    with pytest.raises(RepriseError.InUse):
        Telemetry(str(tmp_path), server, "key")
    telemetry.shut_down()
    Telemetry(str(tmp_path), server, "key")
