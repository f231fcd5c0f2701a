"""A position as labelled lines of text: written, and read back as people type it."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import partial
from itertools import product
from typing import Any

from lafayette._errors import InputError, InvalidPositionError, quoted
from lafayette._formats.json_form import implied_game, position_from_dict
from lafayette._formats.typed import (
    CARD,
    LABEL,
    Line,
    abbreviated,
    is_about_rules,
    typed_card,
    typed_lines,
    typed_rules,
)
from lafayette._game.cards import DECK, RANK_NAMES, SUIT_NAMES, SUITS, UNSEEN, Card, Pile, height
from lafayette._game.games import STORED_CANFIELD
from lafayette._game.moves import SIDES
from lafayette._game.piles import foundation
from lafayette._game.position import Position
from lafayette._game.rules import (
    MAX_COLUMNS,
    STANDARD,
    STARTS,
    UNLIMITED,
    Rules,
    rules_from,
    stock_size,
)

_SHORT_COLUMN = re.compile(  # Not in `LABEL`: in a file of moves, `1: ac` is a numbered move.
    rf"(?:col\.?|c|t|pile|tableau)? ?(\d)(?= ?(?:\([^()]*\) ?)?: ?(?:{CARD}(?![a-z]{{3}})|\?\?|$))",
    re.IGNORECASE,
)
_ITEM = re.compile(rf"\?\? ?[*×x] ?(?P<times>\d{{1,3}})|\?\?|{CARD}|[^ ,;]+", re.IGNORECASE)
_ANY_CARD = re.compile(rf"(?<!\w){CARD}(?!\w)|\?\?", re.IGNORECASE)
_BARE_CARDS = re.compile(rf"(?:(?:{CARD}|\?\?(?: ?[*×x] ?\d+)?)[ ,;]*+)++", re.IGNORECASE)
_NOTHING = ("-", "--", "empty", "(empty)", "none", "(none)")
_COLUMNS = tuple(f"column {number}" for number in range(1, MAX_COLUMNS + 1))
_TOP_FIRST = {
    "toplast": False,
    "nextlast": False,
    "bottomfirst": False,
    "topfirst": True,
    "nextfirst": True,
    "bottomlast": True,
}
_BASES = {"10": "T"} | {word.upper(): r for r, name in RANK_NAMES.items() for word in (r, name)}
_LACK = re.compile("^missing from|are unnamed|is empty while")  # What an unread pile brings.
_MOST_FAULTS = 50

_Check = Callable[[dict[str, Any]], object]


def layout(position: Position) -> str:
    """Return the position as `deal` prints it."""
    return "\n".join([*pile_lines(position), f"rules: {position.rules}"])


def pile_lines(position: Position) -> list[str]:
    """Return the layout without its line of rules."""
    piles = {
        "reserve (top last):": position.reserve,
        **{f"column {n} (top last):": cards for n, cards in enumerate(position.tableau, 1)},
        "stock (next first):": position.stock[::-1],
        "waste (top last):": position.waste,
    }
    width = max(map(len, piles))
    lines = [_line(label, cards, width) for label, cards in piles.items()]
    lines += [_line(f"{side}:", _tops(position, side), len("down:")) for side in SIDES]
    if position.rules.has_base:
        lines[-1] = f"base: {position.base}"
    if position.redeals is not None:
        lines.append(f"redeals: {position.redeals}")
    return lines


def _tops(position: Position, side: str) -> Pile:
    return tuple(card for suit in SUITS for card in foundation(position, side, suit)[-1:])


def _line(label: str, cards: Pile, width: int) -> str:
    return " ".join([label.ljust(width), *cards]).rstrip()


def position_from_text(
    text: str,
    rule_overrides: Mapping[str, Any],
    *,
    allow_unseen: bool = False,
    seed: int | None = None,
) -> Position:
    """Read and check a layout. The options are those of `position_from_dict`."""
    if not isinstance(text, str):
        raise InputError(f"a layout is text, not {quoted(text)}")
    read = partial(
        position_from_dict, rule_overrides=rule_overrides, allow_unseen=allow_unseen, seed=seed
    )
    reader = _Reader()
    for number, line in unwrapped((n, _in_full(line)) for n, line in typed_lines(text)):
        reader.read(number, line)
        if len(reader.faults) > _MOST_FAULTS:
            raise InvalidPositionError([*reader.faults[:_MOST_FAULTS], "and more"])
    if not reader.lines and not reader.lost_a_pile:
        raise InputError("it holds no position; give JSON, or the layout that `deal` prints")
    try:
        position = read(reader.data(rule_overrides, read if seed else None))
    except InvalidPositionError as error:
        own = [fault for fault in error.faults if not (reader.lost_a_pile and _LACK.search(fault))]
        found = [*reader.doubts[-3:], *reader.faults, *map(reader.placed, own)]
        raise InvalidPositionError(found) from None
    if reader.faults:
        raise InvalidPositionError(reader.faults)
    return position


def unwrapped(lines: Iterable[Line], but: Container[str] = ()) -> Iterator[Line]:
    """Yield the lines, rejoining each labelled line that an email has wrapped.

    The labels in `but` are left as they are.
    """
    start, name = 0, ""
    parts: list[str] = []
    for number, line in lines:
        is_unfinished = name == "rules" and parts[-1].endswith(" with")  # `draw 1` is no move then.
        if (name not in but or is_unfinished) and _goes_on(name, line):
            parts.append(line)
            continue
        if parts:
            yield start, " ".join(parts)
        label = LABEL.match(line)
        start, name, parts = number, label["name"].lower() if label else "", [line]
    if parts:
        yield start, " ".join(parts)


def _in_full(line: str) -> str:
    """Return the line with ``col1:``, ``t1:`` or ``1:`` written as ``column 1:``."""
    short = _SHORT_COLUMN.match(line)
    return f"column {short[1]}{line[short.end() :]}" if short else line


def _goes_on(name: str, line: str) -> bool:
    """Whether the line continues the one with this label."""
    if name == "rules":
        return is_about_rules(line) and not LABEL.match(line)
    return name not in ("", "base", "redeals") and bool(_BARE_CARDS.fullmatch(line))


class _Reader:
    """Takes a layout line by line, and notes every fault, so that all are told at once."""

    def __init__(self) -> None:
        self.faults: list[str] = []
        self.doubts: list[str] = []  # Titles that name cards: told only if the rest is wrong.
        self.titles: dict[int, str] = {}  # By line: the games that titles name, but for defaults.
        self.lines: dict[str, int] = {}  # Where each label stands.
        self.piles: dict[str, list[Card]] = {}
        self.settings: dict[str, Any] = {}
        self.number = 0
        self.lost_a_pile = False  # Whether a line of cards went unread, for its label.
        self.uncounted: list[str] = []  # The piles with one ??, at the bottom and with no count.

    def read(self, number: int, line: str) -> None:
        self.number = number
        try:
            if label := LABEL.match(line):
                self._read_labelled(label)
            else:
                self._pass_over(line)
        except InputError as error:
            self._note(str(error))
            self.lost_a_pile |= bool(_ANY_CARD.search(line))

    def data(self, rule_overrides: Mapping[str, Any], check: _Check | None) -> dict[str, Any]:
        """Return what was read, in the JSON form.

        A lone ``??`` stands for as many cards as it must, if only one count is possible.
        `check` may rule out counts, by raising `InputError` for the data.
        """
        rules = self._rules(rule_overrides)
        for number, game in self.titles.items():
            if game != rules.game:
                self.number = number
                self._note(f"the title says {game}, but the rules do not: write `rules: {game}`")
        for name in _COLUMNS[rules.columns :]:
            if name in self.lines:
                self.number = self.lines[name]
                columns = f"the columns are 1 to {rules.columns} under these rules"
                self._note(f"there is no {name}; {columns}")
        homes = {side: self._counts(side, rules) for side in SIDES}
        data = {
            **{name: self.piles.get(name, []) for name in ("reserve", "stock", "waste")},
            "tableau": [self.piles.get(name, []) for name in _COLUMNS[: rules.columns]],
            **homes,
            **self.settings,
        }
        if self.faults or not self.uncounted:
            return data
        at_home = sum(sum(counts.values()) for counts in homes.values())
        readings = [
            data | {name: [UNSEEN] * more + self.piles[name] for name, more in way.items()}
            for way in self._ways_to_count(at_home, rules)
        ]
        if check and len(readings) > 1:
            readings = [each for each in readings if _passes(check, each)] or readings
        if len(readings) > 1:
            self.number, self.lost_a_pile = self.lines[self.uncounted[0]], True
            piles = " and the ".join(self.uncounted)
            self._note(f"say how many unseen cards lie in the {piles}, like ??*5")
        return readings[0] if len(readings) == 1 else data

    def _rules(self, rule_overrides: Mapping[str, Any]) -> Rules:
        stated = self.settings.get("rules", {})
        try:
            return rules_from({"game": implied_game(self.settings), **rule_overrides, **stated})
        except InputError as error:
            raise InvalidPositionError([f"rules: {error}"]) from None

    def _ways_to_count(self, at_home: int, rules: Rules) -> list[dict[str, int]]:
        """Return each way to share out the missing cards among the piles with a lone ``??``."""
        sizes = {name: len(cards) for name, cards in self.piles.items() if name not in SIDES}
        extra = len(DECK) - at_home - sum(sizes.values())
        ways = [
            dict(zip(self.uncounted, (*counts, extra - sum(counts)), strict=True))
            for counts in product(range(max(extra, 0) + 1), repeat=len(self.uncounted) - 1)
            if sum(counts) <= extra
        ]
        if len(ways) == 1:  # If it overfills a pile, that is the fault to report.
            return ways
        room = stock_size(rules) - sizes.get("stock", 0) - sizes.get("waste", 0)
        return [
            way
            for way in ways
            if way.get("reserve", 0) <= rules.reserve - sizes.get("reserve", 0)
            and way.get("stock", 0) + way.get("waste", 0) <= room
        ]

    def placed(self, fault: str) -> str:
        """Return a fault with the line numbers of the piles that it names."""
        numbers = [n for name, n in self.lines.items() if re.search(rf"\b{name}\b(?!-)", fault)]
        return f"{' and '.join(f'line {n}' for n in numbers)}: {fault}" if numbers else fault

    def _note(self, fault: str) -> None:
        self.faults.append(f"line {self.number}: {fault}")

    def _pass_over(self, line: str) -> None:
        """Skip a title or a remark, but refuse a line that seems meant to count."""
        stated = _rules_in(line)
        if stated.keys() - {"game"}:
            raise InputError(f"{quoted(line)} needs a label: write it after `rules:`")
        if stated and stated["game"] not in (STANDARD.game, STORED_CANFIELD):
            self.titles[self.number] = stated["game"]
        word, colon, rest = line.lower().partition(":")
        if re.fullmatch(rf" ?(?:\d+|{UNLIMITED})", rest) and get_close_matches(word, ["redeals"]):
            raise InputError(f"{quoted(word)} is not a label; write `redeals:`")
        if _ANY_CARD.search(line):
            self.lost_a_pile |= bool(colon and _BARE_CARDS.fullmatch(rest.strip()))
            (self.faults if self.lines else self.doubts).append(
                f"line {self.number}: {quoted(line)} has cards but no known label; the labels are "
                f"reserve, column N, stock, waste, up and down, and # starts a comment"
            )

    def _read_labelled(self, label: re.Match[str]) -> None:
        name, rest = label["name"].lower(), label["rest"].strip(" ,;")
        if name.startswith("column"):
            name = f"column {int(name.removeprefix('column').strip(' ,'))}"
            if name not in _COLUMNS:
                raise InputError(f"there is no {name}; the columns are 1 to {MAX_COLUMNS} at most")
        if name in self.lines:
            raise InputError(f"{name} is given twice, first on line {self.lines[name]}")
        self.lines[name] = self.number
        if name == "rules":
            self.settings[name] = typed_rules(rest)
        elif name == "base":
            self.settings[name] = _base_rank(rest)
        elif name == "redeals":
            self.settings[name] = _redeals(rest)
        else:
            self.piles[name] = self._cards(abbreviated(rest))
            if name not in SIDES and _is_top_first(name, label["order"], self.piles[name]):
                self.piles[name].reverse()
            is_lone = self.piles[name].count(UNSEEN) == 1 and not re.search(r"\? ?[*×x]", rest)
            if is_lone and name in ("reserve", "stock", "waste") and self.piles[name][0] == UNSEEN:
                self.uncounted.append(name)

    def _cards(self, text: str) -> list[Card]:
        cards: list[Card] = []
        for count, item in enumerate(_ITEM.finditer(text), 1):
            if item["times"] or item[0] == UNSEEN:
                cards += [UNSEEN] * int(item["times"] or 1)
            elif card := typed_card(item[0]):
                cards.append(card)
            elif item[0].lower() not in _NOTHING:
                self._note(f"{quoted(item[0])} is not a card; cards look like AS, 10h or 7♥")
            if max(count, len(cards)) > 2 * len(DECK):
                raise InputError("the pile has far more cards than the deck")
        return cards

    def _counts(self, side: str, rules: Rules) -> dict[str, int]:
        """Count each suit's cards on one side, given its top card or a run up to it."""
        named: dict[str, list[int]] = {}
        for card in self.piles.get(side, []):
            self.number = self.lines[side]
            if card == UNSEEN:
                self._note("a foundation lies face up, so its top card cannot be ??")
            else:
                above_base = height(
                    card, self.settings.get("base", STARTS[rules.start].rank or "A")
                )
                count = above_base + 1 if side == "up" else 13 - above_base
                named.setdefault(card[1], []).append(count)
        for suit, counts in named.items():
            if sorted(counts) != list(range(min(counts), max(counts) + 1)):
                self._note(f"{side} names two {SUIT_NAMES[suit]}; give only the top card")
        return {suit: max(counts) for suit, counts in named.items()}


def _passes(check: _Check, data: dict[str, Any]) -> bool:
    try:
        check(data)
    except InputError:
        return False
    return True


def _rules_in(line: str) -> dict[str, Any]:
    """Return the rules that a line states, if it holds nothing else."""
    for text in (line, line.partition(":")[2]):
        with suppress(InputError):
            return typed_rules(text)
    return {}


def _base_rank(text: str) -> str:
    card = typed_card(text)
    if rank := card[0] if card else _BASES.get(text.upper()):
        return rank
    raise InputError(f"the base must be a rank such as J, not {quoted(text)}")


def _redeals(text: str) -> int | None:
    if text.lower() == UNLIMITED:
        return None
    if re.fullmatch(r"\d{1,9}", text):
        return int(text)
    raise InputError(f"redeals must be the number still allowed, not {quoted(text)}")


def _is_top_first(name: str, order: str | None, cards: list[Card]) -> bool:
    """Whether a pile was typed top first. A label may omit its order only where that is clear."""
    advice = "(next first)" if name == "stock" else "(top last)"
    if order is not None:
        if (key := re.sub(r"[\W_]", "", order.lower())) not in _TOP_FIRST:
            raise InputError(f"{quoted(order)} is not an order; write {name} {advice}:")
        return _TOP_FIRST[key]
    if name in _COLUMNS or cards == cards[::-1]:
        return False
    if name != "stock" and cards[0] == UNSEEN:
        return False
    raise InputError(f"the {name} could be read from either end; write {name} {advice}:")
