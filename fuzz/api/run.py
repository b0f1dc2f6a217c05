"""Runs Schemathesis against a new server of the game `walker`: run.py URL SEED.

It has a telemetry app named `app`, and the operator's token is in OPERATOR_TOKEN.
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

import requests

URL, SEED = sys.argv[1:]
SETTINGS = Path(__file__).with_name("schemathesis.toml").read_text()
ENDS_THE_PLAYER = "DELETE /v1/players/me"


def call(method: str, path: str, token: str = "", **body: object) -> dict:
    headers = {"authorization": f"Bearer {token}"}
    answer = requests.request(method, f"{URL}/v1/{path}", headers=headers, json=body, timeout=600)
    answer.raise_for_status()
    return answer.json()


def known_ids(token: str) -> str:
    """Settings that fill each path with what exists, so that requests get past their 404."""
    other = call("POST", "players")
    played = call("POST", "games/walker/tickets", other["token"])
    empty = {"frames": 0, "tape": "", "sha256": hashlib.sha256().hexdigest()}
    run = call("PUT", f"tickets/{played['id']}/run", other["token"], **empty)
    ticket = call("POST", "games/walker/tickets", token)
    names = {"game": "walker", "board": "main", "app": "app"}
    names |= {"version": ticket["version"], "player": other["id"]}
    settings = "[parameters]\n" + "".join(f'"path.{k}" = "{v}"\n' for k, v in names.items())
    for folder, known in {"admin/players": other, "runs": run, "tickets": ticket}.items():
        settings += f'[[operations]]\ninclude-path-regex = "/{folder}/.id."\n'
        settings += f'parameters = {{ "path.id" = "{known["id"]}" }}\n'
    return settings


def passes(token: str, settings: str, *options: str) -> bool:
    Path("settings.toml").write_text(SETTINGS + settings)
    command = [Path(sys.executable).with_name("schemathesis"), "--config-file", "settings.toml"]
    command += ["run", f"{URL}/openapi.json", "--seed", SEED, "--max-examples", "20"]
    command += ["--phases", "coverage,fuzzing", "--no-shrink", "--warnings", "off"]
    command += ["--suppress-health-check", "all", "--request-timeout", "120", *options]
    more = {"PLAYER_TOKEN": token, "SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("hooks.py"))}
    more["PYTHONDONTWRITEBYTECODE"] = "1"
    return subprocess.run(command, env=os.environ | more).returncode == 0


player = call("POST", "players")["token"]
results = [
    passes(player, known_ids(player), "--exclude-name", ENDS_THE_PLAYER),
    passes(player, "", "--include-path-regex", "[{]"),
    passes(player, "", "--include-name", ENDS_THE_PLAYER),
]
sys.exit(0 if all(results) else 1)
