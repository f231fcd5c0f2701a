"""Which game is played. The fields of `Rules` are the one list of the rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any, NamedTuple

from lafayette._errors import InputError, quoted
from lafayette._game.cards import BUILDS, SUITS
from lafayette._game.games import GAMES, STORED_CANFIELD
from lafayette._game.meeting import Heights, OwnPolicy, Policy, checked_meet, meet_text

UNLIMITED = "unlimited"  # How None is written.
MAX_COLUMNS = 7

_SWITCH = (False, True)


class Start(NamedTuple):
    """The cards that are on the foundations before the first move."""

    cards: int
    rank: str | None  # None if the first card dealt decides it.


STARTS = {
    "none": Start(0, "A"),
    "first": Start(1, None),
    "aces": Start(4, "A"),
    "twos": Start(4, "2"),
}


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

    def text(self, value: Any) -> str:
        """The value as it is typed."""
        if self.name == "meet":
            return meet_text(value)
        return UNLIMITED if value is None else str(value).lower()

    def words(self, value: object) -> str:
        """The flag and its value, without the dashes."""
        name = self.name.replace("_", "-")
        if self.is_switch:
            return name if value else f"no-{name}"
        return f"{name} {self.text(value)}"

    def checked(self, value: object) -> object:
        """The value in its one plain form, or an `InputError`. NumPy's values will do."""
        if self.name == "meet":
            return checked_meet(value)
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
    """A field of `Rules`. Left out it is ``...``, which stands for the chosen game's own value."""
    return field(default=..., metadata={"standard": standard, "values": values, "help": help})


@dataclass(frozen=True, kw_only=True, slots=True)
class Rules:
    """A variant of the game. What is left out is as in standard Lafayette.

    `game` sets the other rules, and any that is given changes one.
    ``passes=None`` allows any number of passes.

    `meet` is how many cards of each suit go up: a number, a map by suit, or None for a free
    choice. It may also be a policy, which `deal` turns into heights for each deal.
    """

    game: str = _rule("lafayette", tuple(GAMES), "The game.")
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
    meet: int | Mapping[str, int | None] | Policy | None = _rule(  # noqa: RUF009
        None,
        range(14),
        "Each suit's lowest N cards go only up, and the rest only down. Also by suit, as "
        "C=9,D=8,H=9,S=10, or as a policy says of each deal: best, or your own module:name.",
    )
    start: str = _rule(
        "none",
        tuple(STARTS),
        "The cards that start at home and set the base rank: the first dealt, or all four.",
    )
    wrap: bool = _rule(False, _SWITCH, "A column builds on past the base rank.")
    run_moves: str = _rule(
        "any", ("any", "whole", "none"), "Which runs move: any, only a whole column, or none."
    )
    refill: bool = _rule(True, _SWITCH, "The reserve does not refill an empty column.")
    waste_spaces: bool = _rule(False, _SWITCH, "A space takes only the waste's card.")
    open_reserve: bool = _rule(False, _SWITCH, "The whole reserve lies face up.")

    def __post_init__(self) -> None:
        game = RULES["game"].standard if self.game is ... else RULES["game"].checked(self.game)  # type: ignore[comparison-overlap]
        for name, rule in RULES.items():
            given = getattr(self, name)
            default = GAMES[game].rules.get(name, rule.standard)
            value = default if given is ... else rule.checked(given)
            object.__setattr__(self, name, value)
        if self.has_base and not (self.up_only and self.meet is None):
            raise InputError(f"start {self.start} needs up-only, and cannot be played with meet")
        if self.has_base and not self.any_space:
            raise InputError(f"start {self.start} needs any-space: Sevens are not its middle rank")
        heights = self.meet.values() if isinstance(self.meet, Heights) else [self.meet]
        if self.up_only and not set(heights) <= {None, 13}:
            words = RULES["meet"].words(self.meet)
            raise InputError(f"up-only sends all 13 cards up, so it cannot be played with {words}")

    def __str__(self) -> str:
        changes = [RULES[name].words(value) for name, value in differences(self).items()]
        game = GAMES[self.game].title if self.game == STANDARD.game else self.game
        return f"{game} with {', '.join(changes)}" if changes else f"standard {game}"

    def to_dict(self) -> dict[str, Any]:
        """Every rule by name, so that ``Rules(**rules.to_dict()) == rules``."""
        return {name: _plain(getattr(self, name)) for name in RULES}

    def height_of(self, suit: str) -> int | None:
        """How many of the suit's cards must go up, or None if the player may choose."""
        meet = 13 if self.up_only else self.meet
        return meet[suit] if isinstance(meet, Heights) else meet if isinstance(meet, int) else None

    def most_on(self, side: str, suit: str) -> int:
        """How many cards the suit's ``up`` or ``down`` foundation may hold."""
        count = self.height_of(suit)
        return 13 if count is None else count if side == "up" else 13 - count

    def may_go(self, side: str, suit: str, height: int) -> bool:
        """Whether the suit's card of this height, 0 to 12, may ever go to that foundation."""
        return (height if side == "up" else 12 - height) < self.most_on(side, suit)

    @property
    def has_base(self) -> bool:
        """Whether cards start at home. Their rank is the base, and they never leave."""
        return self.start != "none"

    @property
    def has_down(self) -> bool:
        """Whether any card may go to a down foundation."""
        return any(self.most_on("down", suit) for suit in SUITS)


def _plain(value: object) -> object:
    return dict(value) if isinstance(value, Heights) else value


RULES = {rule.name: Rule(rule.name, **rule.metadata) for rule in fields(Rules)}
RULE_NAMES = tuple(RULES)
STANDARD = Rules()
_STANDARDS = {game: Rules(game=game) for game in GAMES}


def differences(rules: Rules) -> dict[str, Any]:
    """The rules that differ from the standard rules of the same game."""
    standard = _STANDARDS[rules.game]
    return {name: to for name, to in rules.to_dict().items() if to != getattr(standard, name)}


def as_flags(rules: Rules) -> list[str]:
    """The command-line arguments that select these rules."""
    flags = [] if rules.game == STANDARD.game else ["--game", rules.game]
    for name, value in differences(rules).items():
        flags += f"--{RULES[name].words(value)}".split(maxsplit=1)
    return flags


def rules_from(stated: Mapping[str, Any]) -> Rules:
    """The rules that a mapping states, all others being standard.

    The mapping may come from a file or a request, so a mere text in it names no code to import.
    """
    for name in stated:
        if name not in RULE_NAMES:
            raise InputError(f"unknown rule {quoted(name)}; the rules are {', '.join(RULE_NAMES)}")
    if stated.get("game") == "canfield":
        stated = {**stated, "game": STORED_CANFIELD}
    rules = Rules(**stated)
    if isinstance(rules.meet, OwnPolicy) and type(stated["meet"]) is str:
        raise InputError(f"meet {quoted(rules.meet)} names code, which only --meet itself may do")
    return rules


def stock_size(rules: Rules) -> int:
    """How many cards are dealt to the stock."""
    return 52 - STARTS[rules.start].cards - rules.reserve - rules.columns
