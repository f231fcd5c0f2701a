"""Counts that describe a position without searching it. docs/analysis.md defines each one."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from lafayette._engine.features import FEATURE_NAMES, count_features
from lafayette._errors import InputError, quoted
from lafayette._game.deals import parse_seed
from lafayette._game.position import Position
from lafayette._game.rules import STANDARD, Rules
from lafayette._game.validity import numbered_positions

if TYPE_CHECKING:
    import pandas as pd


def features(
    seeds: Iterable[int | str] | Iterable[Position] | Position, rules: Rules | None = None
) -> "pd.DataFrame":
    """Return a DataFrame with a row for each deal: its `seed`, and counts that need no search.

    Positions may be given in place of seeds. They are labelled by `line`, from 1, as in a run.
    """
    import numpy as np
    import pandas as pd

    if isinstance(seeds, str | bytes) or not isinstance(seeds, Iterable | Position):
        raise InputError(f"give a range or a list of seeds, or positions, not {quoted(seeds)}")
    if not isinstance(rules, Rules | None):
        raise InputError(f"rules must be a lafayette.Rules, not {quoted(rules)}")
    deals: list[Any] = [seeds] if isinstance(seeds, Position) else list(seeds)
    if deals and isinstance(deals[0], Position):
        positions = (position for _, position in numbered_positions(deals, rules))
        groups = groupby(positions, lambda position: rules or position.rules)
        parts = [count_features(list(group), own, FEATURE_NAMES) for own, group in groups]
        label = {"line": range(1, len(deals) + 1)}
    else:
        numbers = [parse_seed(seed) for seed in deals]
        parts = [count_features(numbers, rules or STANDARD, FEATURE_NAMES)]
        label = {"seed": seed_column(numbers)}
    counts = {
        name: np.concatenate([part[name] for part in parts], dtype=np.int64)
        for name in FEATURE_NAMES
    }
    return pd.DataFrame(label | counts, copy=False)


def seed_column(seeds: Sequence[int]) -> Any:
    """Return seeds as a run's column has them: numbers if all fit 64 bits, and otherwise text."""
    import numpy as np

    fit = max(seeds, default=0) < 2**63
    return np.array(seeds, np.int64) if fit else [str(seed) for seed in seeds]


def traits(position: Position) -> dict[str, int]:
    """Return every feature of one valid position, by name."""
    columns = count_features([position], position.rules, FEATURE_NAMES)
    return {name: column[0] for name, column in columns.items()}
