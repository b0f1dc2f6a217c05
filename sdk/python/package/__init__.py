"""Sealed messages and files between devices, on disk until each is settled exactly once."""

import atexit
from typing import TYPE_CHECKING
from weakref import WeakSet

from . import _generated

if TYPE_CHECKING:
    # The generated module attaches an error's kinds in a way that type checkers cannot follow.

    class RepriseError(Exception):
        InvalidInput: "type[RepriseError]"
        Refused: "type[RepriseError]"
        WrongKey: "type[RepriseError]"
        InUse: "type[RepriseError]"
        Full: "type[RepriseError]"
        Store: "type[RepriseError]"
        InDoubt: "type[RepriseError]"
        Io: "type[RepriseError]"
        Closed: "type[RepriseError]"
        Unreachable: "type[RepriseError]"
        Server: "type[RepriseError]"

    class TransportError(Exception):
        Down: "type[TransportError]"


from ._generated import *  # type: ignore[assignment]  # noqa: F403


class Client(_generated.Client):  # type: ignore[no-redef]
    __doc__ = _generated.Client.__doc__

    def __init__(self, folder: str, key: bytes, options: _generated.Options | None = None) -> None:
        """Opens the store in `folder`, or makes one, under a `key` of 32 random bytes."""
        super().__init__(folder, key, options or _generated.Options())
        _clients.add(self)


_clients: WeakSet[_generated.Client] = WeakSet()


@atexit.register
def _shut_down_clients() -> None:
    """A thread that calls a transport while the interpreter is ending aborts the process."""
    for client in list(_clients):
        client.shut_down()
