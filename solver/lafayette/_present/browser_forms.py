"""What the browser table asks and tells about the rules: two forms, and a primer.

Each rule is worded by its own entry in `Rules`, so a new rule needs no change here.
"""

from lafayette._errors import counted
from lafayette._game.cards import BUILDS, RANK_NAMES, UNSEEN, Card, card_at
from lafayette._game.games import GAMES
from lafayette._game.meeting import BUILT_IN
from lafayette._game.moves import COLUMNS
from lafayette._game.piles import parents
from lafayette._game.position import Position
from lafayette._game.rules import RULES, STARTS, Rule, Rules
from lafayette._present.browser import Data

_MOST_CHOICES = 30  # With more values than this, the number is typed.


def rule_fields() -> list[Data]:
    """Return the fields of the form for choosing rules, with the switches last."""
    return [_rule_field(rule) for rule in sorted(RULES.values(), key=lambda rule: rule.is_switch)]


def rules_by_game() -> dict[str, Data]:
    """Return the value of every rule in each named game."""
    return {game: Rules(game=game).to_dict() for game in GAMES}


def _rule_field(rule: Rule) -> Data:
    field: Data = {"name": rule.name, "label": rule.label}
    if rule.is_switch:
        return field | {"kind": "switch", "note": rule.help}
    if len(rule.values) > _MOST_CHOICES:
        return field | {"kind": "number", "note": rule.text(None)}
    if rule.name == "meet":
        values = [None, *rule.values, *BUILT_IN]
        words = [rule.phrase(value).removeprefix("foundations that ") for value in values]
        return field | {"kind": "heights", "choices": list(zip(values, words, strict=True))}
    choices = [
        (value, rule.phrase(value) if isinstance(value, str) else str(value))
        for value in rule.values
    ]
    return field | {"kind": "choice", "choices": choices}


def entry_rows(rules: Rules, *, at_start: bool) -> list[Data]:
    """Return the piles that the entry form asks for, in order. types.d.ts explains their fields."""

    def row(name: str, title: str, prompt: str, takes: str, **more: object) -> Data:
        usual = {"needs": int(at_start), "hidden": "", "takesUnknown": False}
        return {"name": name, "title": title, "prompt": prompt, "takes": takes} | usual | more

    rows = []
    if STARTS[rules.start].rank is None:
        prompt = "Tap the card that started the foundations."
        rows.append(row("base", "First home", prompt, "top", needs=1))
    if rules.reserve and rules.open_reserve:
        prompt = "Tap every card of the reserve, the top one last."
        rows.append(row("r", "Reserve", prompt, "all", needs=rules.reserve if at_start else 0))
    elif rules.reserve:
        hidden = "" if at_start else "unknown under"
        rows.append(row("r", "Reserve", "Tap the reserve's top card.", "top", hidden=hidden))
    for number, name in enumerate(COLUMNS[: rules.columns], 1):
        if at_start:
            prompt = f"Tap the card of column {number}."
        else:
            prompt = f"Tap the cards of column {number}, the uncovered one last. Then tap a pile."
        rows.append(row(name, f"Column {number}", prompt, "top" if at_start else "all"))
    if at_start:
        return rows
    for side in ("up",) if rules.up_only else ("up", "down"):
        prompt = f"Tap the top card of each foundation that builds {side}."
        rows.append(row(side, side.capitalize(), prompt, "tops"))
    prompt = "Tap the cards of the waste that you know, the top one last."
    rows.append(row("w", "Waste", prompt, "all", hidden="unknown under", takesUnknown=True))
    prompt = "Tap any cards of the stock that you know, the next one first."
    return [*rows, row("stock", "Stock", prompt, "all", takesUnknown=True)]


def primer(view: Position) -> list[Data]:
    """Return the rules in three lines, each with fans of cards that illustrate it."""
    rules = view.rules
    homes = [[card_at(height, "H", view.base) for height in (0, 1, 2)]]
    goal = f"Send all 52 cards home. Each suit builds up from the {RANK_NAMES[view.base]}"
    if rules.has_down:
        homes = [homes[0][:2], [card_at(height, "H", view.base) for height in (12, 11)]]
        goal += " and down from the King"
    elif view.base != "A":
        goal += ", passing from King to Ace"
    building = f"Columns build down in {BUILDS[rules.build].words}."
    if rules.reserve and rules.refill:
        building += " The reserve fills an empty one."
    passes = RULES["passes"].phrase(rules.passes)
    tops = "the waste or the reserve" if rules.reserve else "the waste"
    turning = (
        f"The stock turns {counted(rules.draw, 'card')}, with {passes}. Play the top of {tops}."
    )
    return [
        _primer_line(f"{goal}.", homes),
        _primer_line(building, [_example_run(view)]),
        _primer_line(turning, [[UNSEEN], ["4D", "JS"][-rules.draw :]]),
    ]


def _primer_line(text: str, fans: list[list[Card]]) -> Data:
    # Examples are spelled as rank and suit, so that every card code sent is of a seen card.
    return {"text": text, "fans": [[tuple(card) for card in fan] for fan in fans]}


def _example_run(view: Position) -> list[Card]:
    run = [card_at(6, "S", view.base)]
    while len(run) < 3:
        fitting = parents(view, run[0])
        # An example that changes suit shows best what the rule allows.
        run.insert(0, min(fitting, key=lambda parent: parent[1] == run[0][1]))
    return run
