import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest
from reprise import Client


@pytest.fixture
def server(tmp_path: Path) -> Iterator[str]:
    """The URL of a real `reprise serve`."""
    serve = [os.environ["REPRISE_BIN"], "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(
        serve, cwd=tmp_path, env={}, stdout=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout
        yield process.stdout.readline().split()[-1]
        process.kill()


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
