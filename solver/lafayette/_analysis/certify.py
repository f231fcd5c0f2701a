"""`certify`: a verdict's proof, for `lafayette.checker` to check."""

import gzip
import json

from lafayette._analysis.solve import Certificate, improving_results
from lafayette._engine.flags import DEFAULT_FLAGS, Policy, SearchFlags
from lafayette._game.position import Position


def certify(
    position: Position,
    *,
    max_nodes: int = DEFAULT_FLAGS.max_nodes,
    memory: int = DEFAULT_FLAGS.memory,
    policy: Policy = DEFAULT_FLAGS.policy,
    plain: bool = False,
    workers: int = 1,
) -> Certificate | None:
    """The proof of a position's win or loss, as JSON data; or None if it stays undecided.

    Raises `SolverError` if the search finds a loss that it cannot prove to the checker.
    """
    flags = SearchFlags(max_nodes=max_nodes, memory=memory, policy=policy, plain=plain)
    *_, result = improving_results(position, flags, workers=workers, certified=True, brief=True)
    return result.certificate


def certificate_bytes(certificate: Certificate, *, zipped: bool) -> bytes:
    """Equal certificates give equal bytes, since gzip is given no time."""
    content = f"{json.dumps(certificate, separators=(',', ':'))}\n".encode()
    return gzip.compress(content, mtime=0) if zipped else content
