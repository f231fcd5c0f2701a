"""Proofs in the form that `audit.py` reads, for a bundle or for a check within a batch."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from lafayette._engine.flags import UNKNOWN, WINNABLE
from lafayette._engine.searcher import Searcher
from lafayette._errors import SolverError
from lafayette._game.deals import deal
from lafayette._game.position import Position
from lafayette._game.rules import RULES


class Claim(NamedTuple):
    """What a run says of one deal. `number` is its seed, or else the line of its `position`."""

    number: int
    verdict: str
    position: Position | None = None

    @property
    def label(self) -> str:
        return "line" if self.position else "seed"


def proof_lines(searcher: Searcher, claims: Sequence[Claim]) -> Iterator[dict[str, Any]]:
    """Search each decided deal again, and yield its line of a bundle, as JSON data.

    A deal whose proof is beyond a limit is unknown. The opposite verdict raises `SolverError`.
    """
    has_policy = isinstance(searcher.rules.meet, str)
    # A policy is asked only once, so that the line has the heights that were searched.
    deals: list[Any] = [
        claim.position or (deal(claim.number, searcher.rules) if has_policy else claim.number)
        for claim in claims
        if claim.verdict != UNKNOWN
    ]
    proofs = zip(deals, searcher.proofs(deals), strict=True)
    for claim in claims:
        line: dict[str, Any] = {claim.label: str(claim.number), "verdict": UNKNOWN}
        if claim.verdict == UNKNOWN:
            yield line
            continue
        searched, (verdict, proof) = next(proofs)
        if verdict not in (claim.verdict, UNKNOWN):
            raise SolverError(f"the run has it as {claim.verdict}, but it is proved {verdict}")
        if verdict != UNKNOWN:
            line["verdict"] = verdict
            if has_policy:
                line["meet"] = searched.rules.to_dict()["meet"]
            if claim.position:
                line["position"] = claim.position.to_dict()
                line["position"].pop("rules", None)
            if verdict == WINNABLE:
                line["moves"] = proof
            else:
                line |= {"start": proof["start"], "states": proof["states"]}
        yield line


def audit_deal(searcher: Searcher, item: int | Position, verdict: str) -> bool:
    """Put the verdict of a seed or a position through the plain audit, which deals for itself.

    Return False if there is no proof to check. Raise `SolverError` if the audit refuses it.
    """
    from lafayette import audit

    claim = Claim(1, verdict, item) if isinstance(item, Position) else Claim(item, verdict)
    [line] = proof_lines(searcher, [claim])
    # The audit is given values, so it need not know the game's name.
    values = searcher.rules.to_dict().items()
    stated = {name: to for name, to in values if name != "game" and to != RULES[name].standard}
    if isinstance(searcher.rules.meet, str):
        stated["meet"] = audit.PER_DEAL
    try:
        rules = audit.checked_rules(stated)
        return audit.check_deal(line, claim.label, claim.number, rules) != UNKNOWN
    except ValueError as fault:
        raise SolverError(f"the plain audit refuses its proof: {fault}") from None
