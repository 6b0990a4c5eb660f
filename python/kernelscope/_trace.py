"""`trace`: what the threads of one group do in a launch."""

from collections.abc import Sequence
from typing import Any, SupportsIndex

from ._connection import Connection
from ._launch import Dimensions, prepare
from ._reports import Trace
from ._sim import Sim


def trace(
    source: str,
    kernel: str,
    grid: Dimensions,
    block: Dimensions,
    args: Sequence[Any] = (),
    *,
    shared: SupportsIndex = 0,
    **settings: Any,
) -> Trace:
    """Traces one group of a launch on simt, and leaves the arrays as they are.

    The launch is given as for `launch`, and the settings are as for `Sim.trace`.
    """
    prepared = prepare(source, kernel, grid, block, args, shared)
    connection = Connection("arrays", ["--headless", "--device=simt"])
    prepared.upload(connection)
    connection.send(prepared.request)
    with Sim(connection) as sim:
        return sim.trace(**settings)
