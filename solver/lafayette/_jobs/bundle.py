"""A bundle: the proof of every deal of a run, for `audit.py`. docs/audit.md has the format.

A run keeps no proofs, so each deal that it decided is searched again.
"""

import gzip
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import IO, Any, NamedTuple

from lafayette import audit, checker
from lafayette._engine.flags import DEFAULT_FLAGS, MAX_NODES, UNKNOWN, UNWINNABLE, SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._errors import InputError, SolverError
from lafayette._game.rules import Rules
from lafayette._jobs.deals import Deals, positions_of
from lafayette._jobs.pool import Job, in_sized_order
from lafayette._jobs.progress import progress_bar
from lafayette._jobs.proofs import Claim, proof_lines
from lafayette._plugins import Plugin
from lafayette._store.manifest import POSITIONS, Manifest
from lafayette._store.parts import NAMES, labels
from lafayette._store.sample import RunReader
from lafayette._version import __version__

_SPARE_BUDGET = 8  # The search of another release or policy may have had more luck.
_GZIP_LEVEL = 6


class Proved(NamedTuple):
    """What a bundle, or a part of one, holds."""

    verdicts: Counter[str]
    unproved: list[int]
    """The deals that the run decided, but whose proofs are beyond a limit."""


def write_bundle(
    reading: RunReader,
    manifest: Manifest,
    sink: IO[bytes],
    workers: int | None = None,
    scheduler: str | None = None,
) -> Proved:
    """Write the proofs of the deals that `stats` counts. The bytes do not depend on the workers.

    `manifest` is the run's, with the user's policy and the present path of its positions.
    """
    if manifest.by_player:
        raise InputError(
            f"the run is of games by {manifest.player}, which are no verdicts to prove"
        )
    rules = manifest.rules
    positions = positions_of(manifest) if manifest.deals.kind == POSITIONS else None
    ranges, flags = _ranges_and_limits(reading)
    total = sum(last - first + 1 for first, last in ranges)
    header = {
        "kind": "bundle",
        "format": audit.FORMAT,
        "version": __version__,
        "rules": rules.to_dict(),
        f"{manifest.deals.label}s": [f"{first}..{last}" for first, last in ranges],
    }
    own_code = (rules.meet,) if isinstance(rules.meet, Plugin) else ()
    job = Job(partial(_Prover, rules, flags), in_python=True, own_code=own_code)
    claims = islice(_claims(reading, positions), total)  # The run may be growing.
    answers = in_sized_order(job, lambda size: [*islice(claims, size)] or None, workers, scheduler)
    proved = Proved(Counter(), [])
    zipped = gzip.GzipFile("", "wb", _GZIP_LEVEL, sink, mtime=0)
    with zipped, closing(answers), progress_bar(total) as bar:
        zipped.write(_encoded(header))
        for content, part in answers:
            zipped.write(content)
            proved.verdicts.update(part.verdicts)
            proved.unproved.extend(part.unproved)
            bar.update(part.verdicts.total())
    return proved


def with_positions_file(manifest: Manifest, file: str) -> Manifest:
    """Return the manifest of a run whose positions have moved to this file."""
    if manifest.deals.kind != POSITIONS:
        raise InputError(f"--positions is for a run of positions, not of {manifest.deals}")
    return replace(manifest, deals=replace(manifest.deals, file=file, path=file))


def _ranges_and_limits(reading: RunReader) -> tuple[list[list[int]], SearchFlags]:
    """Return the run's seeds or lines as ranges, and limits under which each can be decided."""
    ranges: list[list[int]] = []
    nodes, memory = DEFAULT_FLAGS.max_nodes, DEFAULT_FLAGS.memory
    for rows in reading.blocks():
        nodes = max(nodes, _SPARE_BUDGET * int(rows["nodes"].max()))
        memory = max(memory, int(rows["memory"].max()))
        for label in labels(rows):
            if ranges and ranges[-1][1] == label - 1:
                ranges[-1][1] = label
            else:
                ranges.append([label, label])
    if not ranges:
        raise InputError(f"{reading.folder} has no deals to prove yet")
    return ranges, SearchFlags(max_nodes=min(nodes, MAX_NODES), memory=memory)


def _claims(reading: RunReader, deals: Deals | None) -> Iterator[Claim]:
    positions = iter(deals.positions or ()) if deals else iter(())
    for rows in reading.blocks():
        for label, code in zip(labels(rows), rows["verdict"].tolist(), strict=True):
            yield Claim(label, NAMES[code], next(positions, None))


class _Prover:
    """A worker that turns a run's claims into lines of the bundle."""

    def __init__(self, rules: Rules, flags: SearchFlags) -> None:
        self._searcher = Searcher(rules, flags)

    def __call__(self, claims: list[Claim]) -> tuple[bytes, Proved]:
        lines, texts, proved = proof_lines(self._searcher, claims), [], Proved(Counter(), [])
        for claim in claims:
            try:
                line = next(lines)
            except SolverError as error:
                raise SolverError(f"{claim.label} {claim.number}: {error}") from None
            text, verdict = _encoded(line), line["verdict"]
            if verdict == UNWINNABLE and not _is_readable(text):
                verdict = UNKNOWN
                text = _encoded({claim.label: str(claim.number), "verdict": verdict})
            if verdict != claim.verdict:
                proved.unproved.append(claim.number)
            proved.verdicts[verdict] += 1
            texts.append(text)
        return b"".join(texts), proved


def _is_readable(line: bytes) -> bool:
    """Return whether a line is within the limits of the checker's reader."""
    try:
        checker.unpacked(line)
    except ValueError:
        return False
    return True


def _encoded(fields: dict[str, Any]) -> bytes:
    return f"{json.dumps(fields, separators=(',', ':'))}\n".encode()
