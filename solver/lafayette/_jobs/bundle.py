"""A bundle: the proof of every deal of a run, for `audit.py`. docs/certificates.md has the format.

A run keeps no proofs, so each deal that it decided is searched again.
"""

import gzip
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import IO, Any, NamedTuple

from lafayette import audit, checker
from lafayette._engine.flags import DEFAULT_FLAGS, MAX_NODES, UNKNOWN, WINNABLE, SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._errors import InputError, SolverError
from lafayette._game.deals import deal
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._jobs.deals import positions_of
from lafayette._jobs.pool import Job, in_order, progress_bar
from lafayette._plugins import Plugin
from lafayette._store.manifest import POSITIONS, Manifest
from lafayette._store.parts import NAMES, labels
from lafayette._store.sample import RunReader
from lafayette._version import __version__

_DEALS_A_TASK = 1000
_NODES_A_TASK = 300_000
_SPARE_BUDGET = 8  # The search of another release or policy may have had more luck.


class Claim(NamedTuple):
    """What the run says of one deal."""

    label: int
    """Its seed or line."""
    verdict: str
    position: Position | None


class Proved(NamedTuple):
    """What a bundle, or a part of one, holds."""

    verdicts: Counter[str]
    unproved: list[int]
    """The deals that the run decided, but whose proofs are beyond a limit."""


def write_bundle(
    reading: RunReader,
    sink: IO[bytes],
    workers: int | None = None,
    scheduler: str | None = None,
    *,
    positions_file: str | None = None,
    policy: object = None,
) -> Proved:
    """Write the proofs of the deals that `stats` counts. The bytes depend on no worker.

    `positions_file` is where the run's positions are now, and `policy` is the user's own that
    the run's rules name for `meet`.
    """
    manifest = _to_prove(reading.manifest, positions_file, policy)
    rules, label = manifest.rules, manifest.deals.label
    deals = positions_of(manifest) if manifest.deals.kind == POSITIONS else None
    positions = dict(zip(deals.labels, deals.positions or (), strict=True)) if deals else {}
    ranges, flags = _survey(reading)
    total = sum(last - first + 1 for first, last in ranges)
    header = {"kind": "bundle", "format": audit.FORMAT, "version": __version__}
    header |= {"rules": rules.to_dict(), f"{label}s": [f"{a}..{b}" for a, b in ranges]}
    sink.write(_zipped([_line(header)]))

    own_code = (rules.meet,) if isinstance(rules.meet, Plugin) else ()
    job = Job(partial(_Prover, rules, flags, label), in_python=True, own_code=own_code)
    answers = in_order(job, _tasks(reading, positions, total), workers, scheduler)
    proved = Proved(Counter(), [])
    with closing(answers), progress_bar(total) as bar:
        for content, part in answers:
            sink.write(content)
            proved.verdicts.update(part.verdicts)
            proved.unproved.extend(part.unproved)
            bar.update(part.verdicts.total())
    return proved


def _to_prove(manifest: Manifest, positions_file: str | None, policy: object) -> Manifest:
    """The manifest, with the file and the code that a run only names."""
    if manifest.by_player:
        raise InputError(
            f"the run is of games by {manifest.player}, which are no verdicts to prove"
        )
    if positions_file:
        if manifest.deals.kind != POSITIONS:
            raise InputError(f"--positions is for a run of positions, not of {manifest.deals}")
        plan = replace(manifest.deals, file=positions_file, path=positions_file)
        manifest = replace(manifest, deals=plan)
    if not isinstance(stored := manifest.rules.meet, Plugin):
        if policy is not None:
            raise InputError("--meet is for a run whose rules name a policy of your own")
        return manifest
    if not isinstance(policy, Plugin):
        raise InputError(f"a run never gets code imported: name its policy, with --meet {stored}")
    if policy.digest != (manifest.code or {}).get("meet"):
        raise InputError(f"--meet {policy} is not the code that the run was made with")
    return replace(manifest, rules=replace(manifest.rules, meet=policy))


def _survey(reading: RunReader) -> tuple[list[list[int]], SearchFlags]:
    """The run's seeds or lines as ranges, in its order, and limits that let each be decided."""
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


def _tasks(reading: RunReader, positions: dict[int, Position], total: int) -> Iterator[list[Claim]]:
    """The first `total` deals, in lists of about equal work. The run may be growing."""
    task, nodes = list[Claim](), 0
    for rows in reading.blocks():
        rows, total = rows[:total], max(total - len(rows), 0)
        for label, (code, spent) in zip(
            labels(rows), rows[["verdict", "nodes"]].tolist(), strict=True
        ):
            task.append(Claim(label, NAMES[code], positions.get(label)))
            nodes += spent
            if len(task) == _DEALS_A_TASK or nodes >= _NODES_A_TASK:
                yield task
                task, nodes = [], 0
    yield from filter(None, [task])


class _Prover:
    """A worker, which turns claims into gzipped lines. Gzip lets such pieces be joined."""

    def __init__(self, rules: Rules, flags: SearchFlags, label: str) -> None:
        self._searcher, self._label = Searcher(rules, flags), label
        self._has_policy = isinstance(rules.meet, str)

    def __call__(self, claims: list[Claim]) -> tuple[bytes, Proved]:
        if self._has_policy:  # It is asked once, so the line has the heights that were searched.
            rules = self._searcher.rules
            claims = [c._replace(position=c.position or deal(c.label, rules)) for c in claims]
        deals: Any = [c.position or c.label for c in claims if c.verdict != UNKNOWN]
        proofs, lines, proved = self._searcher.proofs(deals), [], Proved(Counter(), [])
        for claim in claims:
            line = None if claim.verdict == UNKNOWN else self._proof_line(claim, proofs)
            lines.append(line or _line({self._label: str(claim.label), "verdict": UNKNOWN}))
            proved.verdicts[claim.verdict if line else UNKNOWN] += 1
            if not line and claim.verdict != UNKNOWN:
                proved.unproved.append(claim.label)
        return _zipped(lines), proved

    def _proof_line(self, claim: Claim, proofs: Iterator[tuple[str, Any]]) -> bytes | None:
        """The line of the next proof, unless it is beyond a limit of the search or the reader."""
        try:
            verdict, proof = next(proofs)
            if verdict not in (claim.verdict, UNKNOWN):
                raise SolverError(f"the run has it as {claim.verdict}, but it is proved {verdict}")
        except SolverError as error:
            raise SolverError(f"{self._label} {claim.label}: {error}") from None
        if verdict == UNKNOWN:
            return None
        fields: dict[str, Any] = {self._label: str(claim.label), "verdict": verdict}
        if claim.position and self._has_policy:
            fields["meet"] = claim.position.rules.to_dict()["meet"]
        if claim.position and self._label == "line":
            fields["position"] = claim.position.to_dict()
            fields["position"].pop("rules", None)
        if verdict == WINNABLE:
            return _line(fields | {"moves": proof})
        try:
            return checker.unpacked(
                _line(fields | {key: proof[key] for key in ("start", "states")})
            )
        except ValueError:
            return None


def _line(fields: dict[str, Any]) -> bytes:
    return f"{json.dumps(fields, separators=(',', ':'))}\n".encode()


def _zipped(lines: Iterable[bytes]) -> bytes:
    return gzip.compress(b"".join(lines), compresslevel=6, mtime=0)
