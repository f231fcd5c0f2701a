"""Which game is played. The fields of `Rules` are the one list of the rules."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, NamedTuple

from lafayette._errors import InputError, quoted

GAMES = ("lafayette", "canfield")
COLUMNS = 4
RESERVE_SIZE = 13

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
        return self.flag if self.is_switch else f"{self.flag} {value}"

    def check(self, value: object) -> None:
        if type(value) is not type(self.values[0]) or value not in self.values:
            raise InputError(f"{self.name} must be {self._choices()}, not {quoted(value)}")

    def _choices(self) -> str:
        if isinstance(self.values, range):
            return f"a number from {self.values[0]} to {self.values[-1]:,}"
        return "true or false" if self.is_switch else " or ".join(self.values)


def _rule(standard: object, values: Sequence[Any], help: str) -> Any:
    return field(default=standard, metadata={"values": values, "help": help})


@dataclass(frozen=True, kw_only=True, slots=True)
class Rules:
    """A variant of the game. The defaults are standard Lafayette.

    ``game="canfield"`` implies ``worry_back=False``, ``any_space=True`` and ``up_only=True``.
    """

    game: str = _rule("lafayette", GAMES, "The game.")
    draw: int = _rule(3, range(1, 8), "Turn N cards at a time.")
    worry_back: bool = _rule(True, _SWITCH, "Nothing leaves a foundation.")
    transfer: bool = _rule(True, _SWITCH, "Worry back to columns only.")
    whole_columns: bool = _rule(False, _SWITCH, "A column moves only as a whole.")
    any_space: bool = _rule(False, _SWITCH, "After the reserve, a space takes any card.")
    up_only: bool = _rule(False, _SWITCH, "No down foundations.")

    def __post_init__(self) -> None:
        for name, rule in RULES.items():
            rule.check(getattr(self, name))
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


def differences(rules: Rules) -> dict[str, Any]:
    """The rules that differ from the standard rules of the same game."""
    standard = Rules(game=rules.game)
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
    rules = Rules(**stated)
    for name, value in stated.items():
        if getattr(rules, name) != value:
            raise InputError(f"Canfield cannot be played with {name} {str(value).lower()}")
    return rules


def stock_size(rules: Rules) -> int:
    return 34 if rules.game == "canfield" else 35
