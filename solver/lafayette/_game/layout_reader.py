"""Reads the text layout as people type it, and tells all its faults at once."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any

from lafayette._errors import InputError, InvalidPositionError, quoted
from lafayette._game.cards import DECK, RANK_NAMES, SUIT_NAMES, UNSEEN, Card, height
from lafayette._game.json_form import from_dict
from lafayette._game.moves import SIDES
from lafayette._game.piles import P
from lafayette._game.rules import MAX_COLUMNS, STANDARD, UNLIMITED
from lafayette._game.typed import CARD, Line, is_about_rules, typed_card, typed_lines, typed_rules

LABEL = re.compile(
    r"(?P<name>reserve|stock|waste|up|down|base|redeals|rules|column[ ,]*\d{1,3})[ ,]*"
    r"(?=.*:|\(\W*(?:top|next|bottom))"  # Not the end of a step: column 4 (the 9♦ fills the space).
    r"(?:\((?P<order>[^()]*)\)[ ,]*:?|:)(?P<rest>.*)",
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
_MOST_FAULTS = 50


def parse_layout(
    kind: type[P], text: str, asked: Mapping[str, Any], *, allow_unseen: bool = False
) -> P:
    """Read and check a layout. `asked` holds the rules that the caller chose, by name."""
    if not isinstance(text, str):
        raise InputError(f"a layout is text, not {quoted(text)}")
    reader = _Reader()
    for number, line in unwrapped(typed_lines(text)):
        reader.read(number, line)
        if len(reader.faults) > _MOST_FAULTS:
            raise InvalidPositionError([*reader.faults[:_MOST_FAULTS], "and more"])
    if not reader.lines:
        raise InputError("it holds no position; give JSON, or the layout that `deal` prints")
    try:
        position = from_dict(kind, reader.data(asked), asked, allow_unseen=allow_unseen)
    except InvalidPositionError as error:
        found = [*reader.doubts[-3:], *reader.faults, *map(reader.placed, error.faults)]
        raise InvalidPositionError(found) from None
    if reader.faults:
        raise InvalidPositionError(reader.faults)
    return position


def unwrapped(lines: Iterable[Line], but: Container[str] = ()) -> Iterator[Line]:
    """Each labelled line, `but` for those named, takes back what mail has wrapped off it."""
    start, name = 0, ""
    parts: list[str] = []
    for number, line in lines:
        ends_in_with = parts and parts[-1].endswith(" with")  # Then `draw 1` is a rule, no move.
        if (name not in but and _goes_on(name, line)) or (ends_in_with and is_about_rules(line)):
            parts.append(line)
            continue
        if parts:
            yield start, " ".join(parts)
        label = LABEL.match(line)
        start, name, parts = number, label["name"].lower() if label else "", [line]
    if parts:
        yield start, " ".join(parts)


def _goes_on(name: str, line: str) -> bool:
    if name == "rules":
        return is_about_rules(line) and not LABEL.match(line)
    return name not in ("", "base", "redeals") and bool(_BARE_CARDS.fullmatch(line))


class _Reader:
    def __init__(self) -> None:
        self.faults: list[str] = []
        self.doubts: list[str] = []  # Titles that name cards: told only if the rest is wrong.
        self.lines: dict[str, int] = {}  # Where each label stands.
        self.piles: dict[str, list[Card]] = {}
        self.settings: dict[str, Any] = {}
        self.number = 0

    def read(self, number: int, line: str) -> None:
        self.number = number
        try:
            if label := LABEL.match(line):
                self._read_labelled(label)
            else:
                self._pass_over(line)
        except InputError as error:
            self._note(str(error))

    def data(self, asked: Mapping[str, Any]) -> dict[str, Any]:
        """What was read, in the JSON form."""
        count = {**asked, **self.settings.get("rules", {})}.get("columns", STANDARD.columns)
        for name in _COLUMNS[count:]:
            if name in self.lines:
                self.number = self.lines[name]
                self._note(f"there is no {name}; the columns are 1 to {count} under these rules")
        return {
            **{name: self.piles.get(name, []) for name in ("reserve", "stock", "waste")},
            "tableau": [self.piles.get(name, []) for name in _COLUMNS[:count]],
            **{side: self._counts(side) for side in SIDES},
            **self.settings,
        }

    def placed(self, fault: str) -> str:
        """A fault of the position, with the lines of the piles that it names."""
        numbers = [n for name, n in self.lines.items() if re.search(rf"\b{name}\b(?!-)", fault)]
        return f"{' and '.join(f'line {n}' for n in numbers)}: {fault}" if numbers else fault

    def _note(self, fault: str) -> None:
        self.faults.append(f"line {self.number}: {fault}")

    def _pass_over(self, line: str) -> None:
        """A title or a remark is let go, but not a line that seems meant to count."""
        if _states_a_variant(line) or _states_a_variant(line.partition(":")[2]):
            raise InputError(f"{quoted(line)} needs a label: write it after `rules:`")
        if _ANY_CARD.search(line):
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
            self.piles[name] = self._cards(rest)
            if name not in SIDES and _is_top_first(name, label["order"], self.piles[name]):
                self.piles[name].reverse()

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

    def _counts(self, side: str) -> dict[str, int]:
        counts: dict[str, int] = {}
        for card in self.piles.get(side, []):
            self.number = self.lines[side]
            if card == UNSEEN:
                self._note("a foundation lies face up, so its top card cannot be ??")
            elif card[1] in counts:
                self._note(f"{side} names two {SUIT_NAMES[card[1]]}; give only the top card")
            else:
                above_base = height(card, self.settings.get("base", "A"))
                counts[card[1]] = above_base + 1 if side == "up" else 13 - above_base
        return counts


def _states_a_variant(line: str) -> bool:
    try:
        return bool(typed_rules(line).keys() - {"game"})
    except InputError:
        return False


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
    """A label may leave out its order only where the cards leave no doubt of it."""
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
