"""The flags that several commands share."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import click

from lafayette._engine.flags import DEFAULT_FLAGS, MAX_MEMORY, MAX_NODES, POLICIES, SearchFlags
from lafayette._errors import InputError
from lafayette._game.rules import RULES, UNLIMITED, Rule
from lafayette._statistics import CONFIDENCE, valid_confidence

Command = Callable[..., None]

INPUT_FILE = click.Path(readable=False, allow_dash=True)  # The readers say what is wrong with it.

check_option = click.option(
    "--check/--no-check",
    default=True,
    help="Replay every win and certify every loss that is reported.  [default: check]",
)
json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON value and nothing else."
)


class _Limit(click.IntRange):
    name = f"number (or {UNLIMITED!r})"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return value if value == UNLIMITED else super().convert(value, param, ctx)


class _GameName(click.Choice[str]):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return RULES["game"].checked(value)  # Its refusal of `canfield` explains the choice.


def _rule_option(rule: Rule) -> Callable[[Command], Command]:
    if rule.is_switch:
        both = f"--{rule.words(True)}/--{rule.words(False)}"
        text = f"{rule.help}  [Lafayette: {rule.words(rule.standard)}]"
        return click.option(both, rule.name, default=None, help=text)
    option = functools.partial(click.option, f"--{rule.flag}", rule.name)
    if rule.name == "game":
        text = f"{rule.help} One of: {', '.join(rule.values)}.  [default: {rule.standard}]"
        return option(type=_GameName(rule.values), metavar="NAME", help=text)
    text = f"{rule.help}  [Lafayette: {rule.text(rule.standard)}]"
    if rule.name == "meet":
        return option(metavar="N|POLICY", help=text)
    if not isinstance(rule.values, range):
        return option(type=click.Choice(rule.values), help=text)
    kind = _Limit if rule.standard is None else click.IntRange
    return option(type=kind(rule.values[0], rule.values[-1]), metavar="N", help=text)


_SEARCH_OPTIONS = (
    click.option(
        "--max-nodes",
        type=click.IntRange(1, MAX_NODES),
        default=DEFAULT_FLAGS.max_nodes,
        metavar="N",
        show_default=True,
        help="The most states to search for one deal. Beyond that, its verdict is unknown.",
    ),
    click.option(
        "--memory",
        type=click.IntRange(1, MAX_MEMORY),
        default=DEFAULT_FLAGS.memory,
        metavar="MIB",
        show_default=True,
        help="The most memory that one worker's search may take.",
    ),
    click.option(
        "--policy",
        metavar="NAME",
        shell_complete=lambda _, __, start: [name for name in POLICIES if name.startswith(start)],
        default=DEFAULT_FLAGS.policy,
        show_default=True,
        help=f"Which foundation to try first: {', '.join(POLICIES)}, or your own module:name.",
    ),
    click.option(
        "--plain",
        is_flag=True,
        help="Use one plain depth-first search, with no abstraction or relaxation. It is slower.",
    ),
)


def _with_options(command: Command, options: Sequence[Callable[[Command], Command]]) -> Command:
    for add_option in reversed(options):
        command = add_option(command)
    return command


def rule_options(command: Command) -> Command:
    """Add the rule flags, and pass those that were given as the dict `rule_overrides`."""

    @functools.wraps(command)
    def with_rules(**options: Any) -> None:
        given = {name: options.pop(name) for name in RULES}
        checked = {name: RULES[name].checked(to) for name, to in given.items() if to is not None}
        command(rule_overrides=checked, **options)

    return _with_options(with_rules, [_rule_option(rule) for rule in RULES.values()])


def search_options(command: Command) -> Command:
    """Add the search flags, and pass them as `flags`, a `SearchFlags`."""

    @functools.wraps(command)
    def with_flags(**options: Any) -> None:
        given = {name: options.pop(name) for name in DEFAULT_FLAGS.to_dict()}
        command(flags=SearchFlags(**given).loaded(), **options)

    return _with_options(with_flags, _SEARCH_OPTIONS)


confidence_option = click.option(
    "--confidence",
    type=float,
    default=CONFIDENCE,
    metavar="C",
    show_default=True,
    callback=lambda _context, _option, confidence: valid_confidence(confidence),
    help="The confidence of each interval, between 0 and 1.",
)


def _valid_precision(points: float | None) -> float | None:
    if points is not None and not 0.0001 <= points <= 50:
        raise InputError(f"--precision is from 0.0001 to 50 percentage points, not {points:g}")
    return points


precision_option = click.option(
    "--precision",
    type=float,
    metavar="POINTS",
    callback=lambda _context, _option, points: _valid_precision(points),
    help="With --seeds A..: solve as many deals as give an interval of ± this many points.",
)
