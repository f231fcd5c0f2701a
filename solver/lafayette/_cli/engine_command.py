"""The command `check-engine`."""

import json
import secrets
from typing import Any

import click

from lafayette._cli.options import json_option, rule_options
from lafayette._errors import InputError
from lafayette._game.narration import counted
from lafayette._game.rules import rules_from


@click.command("check-engine", context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")
@rule_options
@click.option("--all-rules", is_flag=True, help="Try every mix of the variants.")
@click.option(
    "--max-examples",
    type=click.IntRange(1),
    default=1000,
    metavar="N",
    show_default=True,
    help="Positions to try.",
)
@click.option("--seed", type=int, metavar="N", help="The same seed tries the same positions.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 10**6, min_open=True),
    default=15,
    metavar="SECONDS",
    show_default=True,
    help="The time for one answer.",
)
@json_option
def check_engine_command(
    command: tuple[str, ...],
    asked: dict[str, Any],
    all_rules: bool,
    max_examples: int,
    seed: int | None,
    timeout: float,
    as_json: bool,
) -> None:
    """Hold your own rules engine against ours.

    COMMAND reads a position a line as JSON, and answers each with a line that maps every legal
    move to the next position. The exit status is 0 if it agrees with ours, and 1 if not.
    """
    from lafayette import testing

    if all_rules and asked:
        raise InputError("give --all-rules or rule flags, not both")
    rules, report = rules_from(asked), None
    seed = secrets.randbits(32) if seed is None else seed
    try:
        testing.check_engine(
            command, testing.rules() if all_rules else rules, max_examples, seed, timeout=timeout
        )
    except AssertionError as failure:
        report = str(failure).replace(f"pass seed={seed}", f"add --seed {seed}")
    if as_json:
        outcome = {"status": "failed" if report else "passed", "report": report, "seed": str(seed)}
        click.echo(json.dumps(outcome | {"rules": None if all_rules else rules.to_dict()}))
    else:
        tried = f"{counted(max_examples, 'position')} under {'mixed rules' if all_rules else rules}"
        click.echo(report or f"passed: the engine agrees with ours on {tried} (--seed {seed})")
    if report:
        raise click.exceptions.Exit(1)
