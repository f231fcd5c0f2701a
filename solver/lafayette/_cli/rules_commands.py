"""The commands that need only the rules: `deal`, `verify` and `check-engine`."""

import json
import random
from collections.abc import Iterator
from typing import Any

import click

from lafayette import checker
from lafayette._cli.deal_argument import (
    deal_argument,
    moves_option,
    replayed,
    rules_clash,
)
from lafayette._cli.options import INPUT_FILE, json_option, rule_options
from lafayette._errors import InputError, counted, located
from lafayette._formats.game_files import read_certificate, read_moves
from lafayette._formats.move_reader import ListedGame
from lafayette._formats.narration import card_moves
from lafayette._game.piles import cards_left
from lafayette._game.position import Position
from lafayette._game.rules import rules_from


@click.command("deal")
@deal_argument
@json_option
def deal_command(position: Position, seed: int | None, as_json: bool) -> None:
    """Print the deal of SEED, which is PySolFC's game number."""
    click.echo(json.dumps(position.to_dict()) if as_json else str(position))


@click.command("verify")
@deal_argument
@moves_option
@click.option(
    "--certificate",
    "certificate_file",
    type=INPUT_FILE,
    metavar="FILE",
    help="A proof of a win or a loss, as `solve --certificate` writes it.",
)
@json_option
def verify_command(
    position: Position,
    seed: int | None,
    moves_file: str | None,
    certificate_file: str | None,
    as_json: bool,
) -> None:
    """Replay moves, or check a certificate, for the deal of SEED or a position.

    The exit status is 0 if the moves win or the certificate proves its verdict, and 1 if not.
    """
    if moves_file is not None and certificate_file is None:
        passed = _verify_moves(position, moves_file, as_json)
    elif certificate_file is not None and moves_file is None:
        passed = _verify_certificate(position, certificate_file, as_json)
    else:
        raise InputError("give just one of --moves FILE and --certificate FILE")
    if not passed:
        raise click.exceptions.Exit(1)


def _verify_moves(position: Position, path: str, as_json: bool) -> bool:
    played, clash = replayed(position, path, read_moves(path))
    status = "illegal" if played.fault else "won" if played.position.is_won else "unfinished"
    if as_json:
        outcome = {
            "status": status,
            "index": len(played.moves),
            "reason": clash or played.fault,
            "position": played.position.to_dict(),
            "legal_moves": played.position.legal_moves(),
            "rules": position.rules.to_dict(),
        }
        click.echo(json.dumps(outcome))
    if clash:
        raise InputError(clash)
    if not as_json:
        click.echo("\n".join(_replay_lines(played)))
    return status == "won"


def _replay_lines(played: ListedGame) -> Iterator[str]:
    position, count = played.position, card_moves(played.moves)
    moves = counted(count, "card move")
    if position.is_won and not played.fault:
        yield f"won: all 52 cards are home after {moves} ({position.rules})"
        return
    if played.fault:
        yield f"illegal: move {count + 1}, at {played.fault}"
    else:
        yield f"unfinished: {counted(cards_left(position), 'card')} left after {moves}"
    yield f"\n{position}\n"
    yield f"Legal moves here: {' '.join(position.legal_moves()) or 'none'}"


def _verify_certificate(position: Position, path: str, as_json: bool) -> bool:
    certificate, verdict, reason = read_certificate(path), None, None
    try:
        verdict = _proved(position, certificate)
    except ValueError as fault:
        reason = str(fault)
    if as_json:
        outcome = {
            "status": "proved" if verdict else "refused",
            "verdict": verdict,
            "reason": reason,
        }
        click.echo(json.dumps(outcome | {"rules": position.rules.to_dict()}))
    elif verdict:
        click.echo(f"proved: {verdict} under {position.rules}, for a player who knows every card")
    else:
        click.echo(f"refused under {position.rules}: {reason}")
    return bool(verdict)


def _proved(position: Position, certificate: Any) -> str:
    if not isinstance(certificate, dict) or "position" not in certificate:
        return checker.check(certificate)  # It refuses, and says why.
    with located("the position"):
        stated = Position.from_dict(certificate["position"])
        if stated.rules != position.rules:
            raise InputError(rules_clash("the certificate is", stated.rules, position.rules))
        if stated != position:
            raise InputError("the certificate is for another deal")
    return checker.check(certificate)


@click.command("check-engine", context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND...")
@rule_options
@click.option("--all-rules", is_flag=True, help="Try every game and every mix of rules.")
@click.option(
    "--max-examples",
    type=click.IntRange(1),
    default=1000,
    metavar="N",
    show_default=True,
    help="How many positions to try.",
)
@click.option("--seed", type=int, metavar="N", help="The same seed tries the same positions.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 10**6, min_open=True),
    default=15,
    metavar="SECONDS",
    show_default=True,
    help="How long the engine may take for one answer.",
)
@json_option
def check_engine_command(
    command: tuple[str, ...],
    rule_overrides: dict[str, Any],
    all_rules: bool,
    max_examples: int,
    seed: int | None,
    timeout: float,
    as_json: bool,
) -> None:
    """Check your own rules engine against ours.

    COMMAND reads one JSON position from each line, and answers with a line that maps every legal
    move to the next position. The exit status is 0 if it agrees with ours, and 1 if not.
    """
    from lafayette import testing

    if all_rules and rule_overrides:
        raise InputError("give --all-rules or rule flags, not both")
    rules, report = rules_from(rule_overrides), None
    seed = random.getrandbits(32) if seed is None else seed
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
