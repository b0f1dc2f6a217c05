import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parent.parent


def run(*arguments: str | Path, cwd: Path) -> str:
    python = [sys.executable, "-X", "utf8", *arguments]
    return subprocess.check_output(python, cwd=cwd, encoding="utf-8", timeout=300)


def test_a_text_and_a_file_go_all_three_ways(server: str, tmp_path: Path) -> None:
    lines = run(PROJECT / "examples/three_ways.py", server, cwd=tmp_path).splitlines()
    each_way = ["Bob read héllo", "Bob saved a picture of 51200 bytes"]
    assert sorted(lines) == sorted(
        ["By a relay", "Over the app's own link", "By a carrier"]
        + [*each_way, "Alice knows that both arrived"] * 3
    )


def test_the_manuals_example_runs(server: str, tmp_path: Path) -> None:
    manual = (PROJECT / "bindings.md").read_text(encoding="utf-8")
    example = manual.split("```python")[1].split("```")[0]
    printed = run("-c", example.replace("http://127.0.0.1:8080", server), cwd=tmp_path)
    assert printed == "hello\nTrue\n"


def test_a_run_played_offline_is_ranked_later(server: str, tmp_path: Path) -> None:
    lines = run(PROJECT / "examples/play_offline.py", server, cwd=tmp_path).splitlines()
    assert lines == [
        "Ready for 10 runs",
        "The ticket is stocked",
        "Waiting: 1",
        "1. Alice, offline",
    ]
