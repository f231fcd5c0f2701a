"""The commands that need only the rules: `deal`, `verify` and `check-engine`."""

import json
from collections.abc import Iterator
from typing import Any

import click

from lafayette import checker
from lafayette._cli.deal_argument import (
    INPUT_FILE,
    deal_argument,
    moves_option,
    replayed,
    rules_clash,
)
from lafayette._cli.options import json_option
from lafayette._errors import InputError, located
from lafayette._game.files import read_certificate, read_moves
from lafayette._game.move_reader import ListedGame
from lafayette._game.narration import card_moves, counted
from lafayette._game.position import Position, cards_left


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
    """Replay moves, or check a certificate.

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
