import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest
from reprise import Client


@pytest.fixture
def urls(tmp_path: Path) -> Iterator[list[str]]:
    """Those of a real `reprise serve`: its API, and its metrics."""
    listen = ["--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"]
    serve = [os.environ["REPRISE_BIN"], "serve", *listen]
    with subprocess.Popen(serve, cwd=tmp_path, env={}, stdout=subprocess.PIPE) as process:
        assert process.stdout
        yield [process.stdout.readline().decode().split()[-1] for _ in range(2)]
        process.kill()


@pytest.fixture
def server(urls: list[str]) -> str:
    return urls[0]


@pytest.fixture
def device(tmp_path: Path) -> Iterator[Callable[[], Client]]:
    with ExitStack() as clients:

        def open_one() -> Client:
            client = Client(tempfile.mkdtemp(dir=tmp_path), bytes(32))
            clients.callback(client.shut_down)
            return client

        yield open_one


@pytest.fixture
def alice(device: Callable[[], Client]) -> Client:
    return device()


@pytest.fixture
def bob(device: Callable[[], Client]) -> Client:
    return device()
