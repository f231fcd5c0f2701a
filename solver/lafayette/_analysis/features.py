"""`features`: the traits of many deals, as a DataFrame that joins with a run."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lafayette._analysis.traits import TRAITS, traits
from lafayette._errors import InputError, quoted
from lafayette._game.deals import deal, parse_seed
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._game.validity import numbered_positions


def features(
    seeds: Iterable[int | str] | Iterable[Position] | Position, rules: Rules | None = None
) -> pd.DataFrame:
    """One row for each deal, in the order given: `seed`, then counts that need no search.

    Positions may be given in place of seeds. They are labelled by `line`, from 1, as in a run.
    """
    if isinstance(seeds, str | bytes) or not isinstance(seeds, Iterable | Position):
        raise InputError(f"give a range or a list of seeds, or positions, not {quoted(seeds)}")
    if not isinstance(rules, Rules | None):
        raise InputError(f"rules must be a lafayette.Rules, not {quoted(rules)}")
    deals: list[Any] = [seeds] if isinstance(seeds, Position) else list(seeds)
    if deals and isinstance(deals[0], Position):
        frame = trait_frame(position for _, position in numbered_positions(deals, rules))
        frame.insert(0, "line", range(1, len(deals) + 1))
    else:
        numbers = [parse_seed(seed) for seed in deals]
        frame = trait_frame(deal(seed, rules) for seed in numbers)
        frame.insert(0, "seed", seed_column(numbers))
    return frame


def trait_frame(positions: Iterable[Position]) -> pd.DataFrame:
    counts = (count for position in positions for count in traits(position).values())
    return pd.DataFrame(np.fromiter(counts, np.int64).reshape(-1, len(TRAITS)), columns=TRAITS)


def seed_column(seeds: Sequence[int]) -> Any:
    """As in a run: numbers if they all fit 64 bits, and otherwise text."""
    fit = max(seeds, default=0) <= np.iinfo(np.int64).max
    return np.array(seeds, np.int64) if fit else [str(seed) for seed in seeds]
