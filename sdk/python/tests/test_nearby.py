import subprocess
import sys
from pathlib import Path

# A network of the test's own, which no multicast can leave.
ISOLATED = """
PATH=$PATH:/usr/sbin:/sbin
ip link set lo up
ip link add lan type veth peer name unused
ip address add 192.0.2.1/24 dev lan
ip link set lan up
ip link set unused up
exec "$@"
"""

PROGRAM = """
import datetime, reprise
alice, bob = reprise.Client("alice", bytes(32)), reprise.Client("bob", bytes(32))
alice.find_nearby()
bob.find_nearby()
alice.send(bob.address(), b"hello")
print(bob.receive(datetime.timedelta(seconds=60)).payload.decode())
"""


def test_nearby_devices_find_each_other(tmp_path: Path) -> None:
    isolated = ["unshare", "--net", "--map-root-user", "sh", "-ec", ISOLATED, "sh"]
    command = [*isolated, sys.executable, "-c", PROGRAM]
    assert subprocess.check_output(command, cwd=tmp_path, timeout=120) == b"hello\n"
