"""A position as JSON data, and back."""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Any

from lafayette._errors import InputError, InvalidPositionError, quoted
from lafayette._formats import solvitaire
from lafayette._game.cards import DECK, SUITS, UNSEEN, Pile, parse_card
from lafayette._game.deals import deal
from lafayette._game.games import AMBIGUOUS_NAME, STORED_CANFIELD
from lafayette._game.meeting import checked_meet
from lafayette._game.position import Position
from lafayette._game.rules import RULES, STANDARD, STARTS, Rules, differences, rules_from
from lafayette._game.validity import content_faults, under
from lafayette._game.view import filled_from_deal

_FIELDS = ("base", "reserve", "tableau", "stock", "waste", "up", "down", "redeals", "rules")
_COUNTS = frozenset(range(14))
_USUAL_KEYS = frozenset((*_FIELDS, "position", "id"))
_LISTS, _OBJECTS = (list, tuple), (dict, Mapping)  # A test for `dict` alone is far quicker.
_WRITTEN_CARDS = frozenset((*DECK, UNSEEN))


def to_dict(position: Position) -> dict[str, Any]:
    """Return a position as JSON data."""
    data: dict[str, Any] = {
        "base": position.base,
        "reserve": list(position.reserve),
        "tableau": [list(column) for column in position.tableau],
        "stock": list(position.stock),
        "waste": list(position.waste),
        "up": dict(zip(SUITS, position.up, strict=True)),
        "down": dict(zip(SUITS, position.down, strict=True)),
    }
    del data["down" if position.rules.has_base else "base"]
    if position.redeals is not None:
        data["redeals"] = position.redeals
    changed = differences(position.rules)
    if position.rules.game != implied_game(data):
        changed = {"game": position.rules.game, **changed}
    if changed:
        data["rules"] = changed
    return data


def implied_game(data: Mapping[str, Any]) -> str:
    """Return the game of a position for which neither the data nor the caller names one."""
    return STORED_CANFIELD if "base" in data else STANDARD.game


def position_from_dict(
    data: object,
    rule_overrides: Mapping[str, Any],
    *,
    allow_unseen: bool = False,
    seed: int | None = None,
) -> Position:
    """Read and check a position. Raises `InvalidPositionError`, which lists every fault.

    `rule_overrides` add to the rules that the data states, and may not contradict them. With a
    `seed`, the position must have come from that deal, which fills in each ``??``.
    """
    if not isinstance(data, _OBJECTS):
        raise InvalidPositionError([f"a position is a JSON object, not {quoted(data)}"])
    policy = rule_overrides.get("meet")
    if policy is not None and isinstance(checked_meet(policy), str):
        # A policy can be asked only once the cards are known to be valid.
        others = {name: value for name, value in rule_overrides.items() if name != "meet"}
        free = position_from_dict(data, others, allow_unseen=allow_unseen, seed=seed)
        with_policy = rules_from({**free.rules.to_dict(), "meet": policy})
        if seed is None:
            return under(free, with_policy)
        return position_from_dict(to_dict(free), deal(seed, with_policy).rules.to_dict())
    data = folded(data)
    if solvitaire.MARK in data:
        data = solvitaire.from_solvitaire(data)
    reader = _Reader(data)
    rules = reader.rules(rule_overrides)
    if rules is None:  # What is valid depends on them.
        raise InvalidPositionError(reader.faults)
    position = Position(
        reserve=reader.pile("the reserve", data.get("reserve", [])),
        tableau=reader.tableau(rules.columns),
        stock=reader.pile("the stock", data.get("stock", [])),
        waste=reader.pile("the waste", data.get("waste", [])),
        up=reader.counts("up"),
        down=reader.counts("down"),
        base=reader.base(rules),
        rules=rules,
        redeals=_whole(data.get("redeals")),
    )
    if seed is not None and not reader.faults:
        position = _filled(position, seed)
    if found := reader.faults + content_faults(position, allow_unseen=allow_unseen):
        raise InvalidPositionError(found)
    return position


def _filled(position: Position, seed: int) -> Position:
    try:
        return filled_from_deal(position, deal(seed, position.rules))
    except InputError as error:
        faults = content_faults(position, allow_unseen=True)
        cause = f"this table cannot have come from deal {seed} of {position.rules}: {error}"
        raise InvalidPositionError(faults or [cause]) from None


def folded(data: Mapping[Any, Any]) -> dict[Any, Any]:
    """Return the mapping with its keys in lower case, but for any that would then be repeated."""
    if _USUAL_KEYS.issuperset(data):
        return dict(data)
    lower = [name.lower() if isinstance(name, str) else name for name in data]
    if len(set(lower)) < len(lower):
        times = Counter(lower)
        lower = [new if times[new] == 1 else old for new, old in zip(lower, data, strict=True)]
    return dict(zip(lower, data.values(), strict=True))


def stated_rules(data: Mapping[Any, Any]) -> dict[str, Any]:
    """Return the field ``rules`` of a file, as `rules_from` takes it."""
    return {name: _whole(value) for name, value in folded(data).items()}


def _whole(value: Any) -> Any:
    """Turn floats such as 3.0 into integers, since some programs write them so."""
    if isinstance(value, dict) and not any(isinstance(item, dict) for item in value.values()):
        return {name: _whole(item) for name, item in value.items()}
    return int(value) if isinstance(value, float) and value.is_integer() else value


class _Reader:
    """Reads each field as far as it can and notes the faults, so that all are told at once."""

    def __init__(self, data: Mapping[Any, Any]) -> None:
        self.data = data
        self.faults = [
            f"unknown field {quoted(name)}; the fields are {', '.join(_FIELDS)}"
            for name in data
            if name not in _FIELDS
        ]

    def pile(self, name: str, items: object) -> Pile:
        if not isinstance(items, _LISTS):
            self.faults.append(f"{name} must be a list of cards, not {quoted(items)}")
            return ()
        if {*map(type, items)} <= {str} and _WRITTEN_CARDS.issuperset(items):
            return tuple(items)
        cards = []
        for number, item in enumerate(items, 1):
            if item == UNSEEN:
                cards.append(UNSEEN)
            elif isinstance(item, str) and (card := parse_card(item)):
                cards.append(card)
            else:
                self.faults.append(f"{quoted(item)}, card {number} of {name}, is not a card")
        return tuple(cards)

    def tableau(self, count: int) -> tuple[Pile, ...]:
        columns = self.data.get("tableau", [[]] * count)
        if not isinstance(columns, _LISTS):
            self.faults.append(f"the tableau must be a list of columns, not {quoted(columns)}")
            columns = [[]] * count
        return tuple([self.pile(f"column {n}", column) for n, column in enumerate(columns, 1)])

    def counts(self, side: str) -> tuple[int, ...]:
        given, counts = self.data.get(side, {}), dict.fromkeys(SUITS, 0)
        if not isinstance(given, _OBJECTS):
            self.faults.append(f'{side} must count cards by suit, like {{"C": 2, "H": 1}}')
            given = {}
        for name, count in given.items():
            suit = name.upper() if isinstance(name, str) else ""
            if suit not in counts:
                self.faults.append(f"{side} names the suit {quoted(name)}; use C, D, H and S")
            elif type(count) not in (int, float) or count not in _COUNTS:
                self.faults.append(f"{side} {suit} must be a count, 0 to 13, not {quoted(count)}")
            else:
                counts[suit] += int(count)
        return tuple(counts.values())

    def base(self, rules: Rules) -> str:
        rank = self.data.get("base", STARTS[rules.start].rank)
        if isinstance(rank, str) and (card := parse_card(f"{rank.strip()}C")):
            return card[0]
        self.faults.append(f'base must be a rank such as "J", not {quoted(rank)}')
        return "A"

    def rules(self, rule_overrides: Mapping[str, Any]) -> Rules | None:
        try:
            rules = _combined_rules(self.data, rule_overrides)
            if "base" in self.data and not rules.has_base:
                raise InputError(f"the position has a base rank, but {rules} has none")
            if "base" not in self.data and not STARTS[rules.start].rank:
                raise InputError(f"the position has no base rank, but {rules} needs one")
        except InputError as error:
            self.faults.append(f"rules: {error}")
            return None
        return rules


def _combined_rules(data: Mapping[Any, Any], rule_overrides: Mapping[str, Any]) -> Rules:
    stated = data.get("rules", {})
    if not isinstance(stated, _OBJECTS):
        raise InputError(f'must be an object such as {{"draw": 1}}, not {quoted(stated)}')
    stated = stated_rules(stated) if stated else {}
    for name in [name for name in stated if name in rule_overrides]:
        own = STORED_CANFIELD if stated[name] == AMBIGUOUS_NAME else stated[name]
        if RULES[name].checked(own) != RULES[name].checked(rule_overrides[name]):
            raise InputError(
                f"the position says {name} {json.dumps(own)}, which clashes with "
                f"the {name} {json.dumps(rule_overrides[name])} asked for"
            )
    return rules_from({"game": implied_game(data), **stated, **rule_overrides})
