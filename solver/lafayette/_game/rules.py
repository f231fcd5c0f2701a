"""Which game is played. The fields of `Rules` are the one list of the rules."""

import functools
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from numbers import Integral
from typing import Any, NamedTuple, TypeVar

from lafayette._errors import InputError, quoted
from lafayette._game.cards import BUILDS

T = TypeVar("T")

GAMES = ("lafayette", "canfield")
UNLIMITED = "unlimited"  # How None is written.
MAX_COLUMNS = 7

_SWITCH = (False, True)
_FIXED_IN_CANFIELD = {"worry_back": False, "any_space": True, "up_only": True}


class Rule(NamedTuple):
    """What a rule may be set to, and how that is written."""

    name: str
    standard: Any
    values: Sequence[Any]
    help: str

    @property
    def is_switch(self) -> bool:
        return self.values == _SWITCH

    @property
    def flag(self) -> str:
        """The flag without its dashes. A switch is named for what it changes."""
        return "no-" * (self.standard is True) + self.name.replace("_", "-")

    def words(self, value: object) -> str:
        if self.is_switch:
            return self.flag
        return f"{self.flag} {UNLIMITED if value is None else value}"

    def checked(self, value: object) -> object:
        """The value as a plain number, string or switch. NumPy's will do."""
        if isinstance(value, str):
            value = None if value == UNLIMITED and self.standard is None else str.__str__(value)
        elif isinstance(value, Integral) and not isinstance(value, bool):
            value = int(value)
        is_listed = type(value) is type(self.values[0]) and value in self.values
        if not is_listed and value is not self.standard:
            raise InputError(f"{self.name} must be {self._choices()}, not {quoted(value)}")
        return value

    def _choices(self) -> str:
        if not isinstance(self.values, range):
            return "true or false" if self.is_switch else " or ".join(self.values)
        numbers = f"a number from {self.values[0]} to {self.values[-1]:,}"
        return f"{numbers} or {UNLIMITED}" if self.standard is None else numbers


def _rule(standard: object, values: Sequence[Any], help: str) -> Any:
    return field(default=standard, metadata={"values": values, "help": help})


def _overruled(stated: Mapping[str, Any]) -> Iterator[str]:
    for name, value in _FIXED_IN_CANFIELD.items():
        if stated.get("game") == "canfield" and stated.get(name) is (not value):
            yield f"Canfield cannot be played with {name} {str(not value).lower()}"


def _warning_if_overruled(rules: type[T]) -> type[T]:
    """Only the constructor's arguments tell a value that was asked for from a default."""
    initialise = rules.__init__

    @functools.wraps(initialise)
    def with_warnings(self: T, **stated: Any) -> None:
        initialise(self, **stated)
        for cause in _overruled(stated):
            warnings.warn(f"{cause}, so that setting is ignored", stacklevel=2)

    rules.__init__ = with_warnings  # type: ignore[assignment,method-assign]
    return rules


@_warning_if_overruled
@dataclass(frozen=True, kw_only=True, slots=True)
class Rules:
    """A variant of the game. The defaults are standard Lafayette.

    ``game="canfield"`` implies ``worry_back=False``, ``any_space=True`` and ``up_only=True``,
    and warns if it is given the opposite. ``passes=None`` allows any number of passes.
    """

    game: str = _rule("lafayette", GAMES, "The game.")
    draw: int = _rule(3, range(1, 8), "Turn N cards at a time.")
    worry_back: bool = _rule(True, _SWITCH, "Nothing leaves a foundation.")
    transfer: bool = _rule(True, _SWITCH, "Worry back to columns only.")
    whole_columns: bool = _rule(False, _SWITCH, "A column moves only as a whole.")
    any_space: bool = _rule(False, _SWITCH, "After the reserve, a space takes any card.")
    up_only: bool = _rule(False, _SWITCH, "No down foundations.")
    passes: int | None = _rule(None, range(1, 10**6 + 1), "Go through the stock N times at most.")
    reserve: int = _rule(13, range(21), "Deal N cards to the reserve.")
    columns: int = _rule(4, range(1, MAX_COLUMNS + 1), "Play with N columns.")
    build: str = _rule("alternate", tuple(BUILDS), "What a column takes, one rank down.")
    space_runs: bool = _rule(True, _SWITCH, "After the reserve, a space takes no run.")

    def __post_init__(self) -> None:
        for name, rule in RULES.items():
            object.__setattr__(self, name, rule.checked(getattr(self, name)))
        if self.game == "canfield":
            for name, value in _FIXED_IN_CANFIELD.items():
                object.__setattr__(self, name, value)

    def __str__(self) -> str:
        changes = [RULES[name].words(value) for name, value in differences(self).items()]
        game = self.game.capitalize()
        return f"{game} with {', '.join(changes)}" if changes else f"standard {game}"

    def to_dict(self) -> dict[str, Any]:
        """Every rule by name, so that ``Rules(**rules.to_dict()) == rules``."""
        return asdict(self)


RULES = {rule.name: Rule(rule.name, rule.default, **rule.metadata) for rule in fields(Rules)}
RULE_NAMES = tuple(RULES)
STANDARD = Rules()
_STANDARDS = {game: Rules(game=game) for game in GAMES}


def differences(rules: Rules) -> dict[str, Any]:
    """The rules that differ from the standard rules of the same game."""
    standard = _STANDARDS[rules.game]
    return {
        name: getattr(rules, name)
        for name in RULE_NAMES
        if getattr(rules, name) != getattr(standard, name)
    }


def as_flags(rules: Rules) -> list[str]:
    """The command-line arguments that select these rules."""
    flags = [] if rules.game == STANDARD.game else ["--game", rules.game]
    for name, value in differences(rules).items():
        flags += f"--{RULES[name].words(value)}".split()
    return flags


def rules_from(stated: Mapping[str, Any]) -> Rules:
    """The rules that a mapping states, all others being standard."""
    for name in stated:
        if name not in RULE_NAMES:
            raise InputError(f"unknown rule {quoted(name)}; the rules are {', '.join(RULE_NAMES)}")
    for cause in _overruled(stated):
        raise InputError(cause)
    return Rules(**stated)


def stock_size(rules: Rules) -> int:
    return 52 - (rules.game == "canfield") - rules.reserve - rules.columns
