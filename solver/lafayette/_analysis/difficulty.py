"""How a search's effort ranks among random deals, which are solved on the spot."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import lru_cache

from lafayette._engine.flags import UNKNOWN, VERDICTS, SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._game.deals import FIRST_STRONG_SEED
from lafayette._game.rules import Rules
from lafayette._workers.threads import interruptible

SAMPLE = range(FIRST_STRONG_SEED, FIRST_STRONG_SEED + 1000)
_SAMPLE_NODES = 5000
_GRADES = ((95, "very hard"), (80, "hard"), (50, "medium"), (0, "easy"))


@dataclass(frozen=True)
class Difficulty:
    percentile: float
    """The percentage of the sample that is decided in fewer nodes."""
    at_least: bool
    """Whether the sample was cut off below this effort, which makes it a lower bound."""
    grade: str
    sample: int = len(SAMPLE)


def difficulty(nodes: int, rules: Rules, flags: SearchFlags) -> Difficulty:
    cap = min(flags.max_nodes, _SAMPLE_NODES)
    efforts = _efforts(rules, replace(flags, max_nodes=cap))
    percentile = 100 * bisect_left(efforts, nodes) / len(SAMPLE)
    grade = next(grade for least, grade in _GRADES if percentile >= least)
    return Difficulty(percentile, nodes >= cap and len(efforts) < len(SAMPLE), grade)


@lru_cache(maxsize=64)
def _efforts(rules: Rules, flags: SearchFlags) -> list[int]:
    """The nodes of each deal of the sample that is decided, fewest first."""
    searcher = Searcher(rules, flags)
    slices = interruptible(lambda: list(searcher.decide(SAMPLE)), searcher.stop)
    decided = (some[some["verdict"] != VERDICTS.index(UNKNOWN)] for some in slices)
    return sorted(nodes for some in decided for nodes in some["nodes"].tolist())
