"""The commands `solve` and `analyze`."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lafayette._cli.deal_argument import deal_argument, moves_option, played_from
from lafayette._cli.options import check_option, json_option, search_options
from lafayette._cli.output import (
    PATH,
    check_output,
    page_option,
    takes_stdout,
    write_output,
    write_page,
)
from lafayette._engine.flags import UNKNOWN, UNWINNABLE, SearchFlags
from lafayette._errors import InputError, SolverError, counted
from lafayette._files import Kind
from lafayette._formats.files import file_name
from lafayette._formats.narration import card_moves
from lafayette._game.game import Game
from lafayette._game.moves import Move
from lafayette._game.position import Position

if TYPE_CHECKING:
    from lafayette._analysis.solve import Result


@click.command("solve")
@deal_argument
@moves_option
@search_options
@check_option
@click.option(
    "--workers",
    metavar="N",
    type=int,
    default=1,
    show_default=True,
    help="Race this many differently ordered searches for the verdict, each on a core.",
)
@click.option(
    "--shortest", is_flag=True, help="Spend another --max-nodes on finding the fewest card moves."
)
@click.option(
    "--score",
    is_flag=True,
    help="Spend another --max-nodes on finding the most cards that can go home, and how.",
)
@click.option("--boards", is_flag=True, help="Print the layout after each move.")
@page_option("the win")
@click.option(
    "--certificate",
    type=PATH,
    metavar="FILE",
    help="Also write the verdict's proof, gzipped if FILE ends in .gz. With -, print it alone.",
)
@json_option
def solve_command(
    position: Position,
    seed: int | None,
    moves_file: str | None,
    flags: SearchFlags,
    check: bool,
    workers: int,
    shortest: bool,
    score: bool,
    boards: bool,
    page: Path | None,
    certificate: Path | None,
    as_json: bool,
) -> None:
    """Say whether a deal can be won, and how or why not.

    With --moves, solve the position that those moves lead to.
    """
    _check_certificate_path(certificate, page, as_json)
    played = played_from(position, moves_file)
    position = played.position
    from lafayette._analysis.solve import improving_results
    from lafayette._present.verdicts import account_lines, verdict_line

    in_words = not (as_json or takes_stdout(page) or takes_stdout(certificate))
    results = improving_results(
        position,
        flags,
        workers=workers,
        check=check,
        certified=bool(certificate),
        shortest=shortest,
        score=score,
    )
    with _naming(seed, played.moves):
        result = next(results)
    try:
        if in_words:
            click.echo(verdict_line(result))
            if played.moves:
                click.echo(_after(played.moves, result.verdict))
        with _naming(seed, played.moves):
            for better in results:
                result = better
    finally:  # Ctrl-C ends the search for a better answer, and keeps the one in hand.
        if as_json:
            click.echo(json.dumps({**result.to_dict(), "seed": seed and str(seed)}))
        if in_words:
            first = card_moves(played.moves) + 1
            lines = account_lines(position, result, boards=boards, first=first)
            click.echo("\n".join(lines).rstrip())
            if result.moves and sys.stdout.isatty():  # A win scrolls its verdict away.
                click.echo(f"\n{verdict_line(result)}")
        write_page(page, Game(played.start, played.moves, seed=seed), result, flags)
        _write_certificate(certificate, result)


def _check_certificate_path(path: Path | None, page: Path | None, as_json: bool) -> None:
    check_output(path, Kind.CERTIFICATE)
    if takes_stdout(path) and as_json:
        raise InputError("--certificate - and --json cannot both write to standard output")
    if path and page and takes_stdout(path) and takes_stdout(page):
        raise InputError("--certificate and --html cannot both write to standard output")


def _write_certificate(path: Path | None, result: "Result") -> None:
    from lafayette._formats.certificate_file import certificate_bytes

    if path and result.certificate:
        zipped = path.name.lower().endswith(".gz")
        write_output(path, Kind.CERTIFICATE, certificate_bytes(result.certificate, zipped=zipped))
    elif path:
        cause = "the deal is undecided" if result.verdict == UNKNOWN else "it was not finished"
        click.echo(f"No certificate was written: {cause}.", err=True)


@contextmanager
def _naming(seed: int | None, moves: list[Move]) -> Iterator[None]:
    """Say which deal it is whose verdict did not pass its check."""
    try:
        yield
    except SolverError as error:
        source = click.get_current_context().params["position_file"]
        name = f"seed {seed}" if seed else file_name(source)
        place = f"{name} after the moves" if moves else name
        raise SolverError(f"{place}: {error}") from None


def _after(moves: list[Move], verdict: str) -> str:
    """Say which position the verdict is about, if moves were played first."""
    made = counted(card_moves(moves), "move")
    text = f"This is the position after {made}{'' if moves[-1].target else ' and some turning'}."
    if verdict == UNWINNABLE:
        return f"{text} To see where the game was lost, give `analyze` the same moves."
    return text


@click.command("analyze")
@deal_argument
@search_options
@check_option
@moves_option
@page_option("the win, or the game with its losing move marked")
@json_option
def analyze_command(
    position: Position,
    seed: int | None,
    flags: SearchFlags,
    check: bool,
    moves_file: str | None,
    page: Path | None,
    as_json: bool,
) -> None:
    """Say where each move leads, and what a deal is like.

    With --moves, also find the move that threw that game away.
    """
    played = played_from(position, moves_file)
    from lafayette._analysis.analyze import analyze
    from lafayette._present.verdicts import analysis_text

    with _naming(seed, []):
        moves = None if moves_file is None else played.moves
        analysis = analyze(position, moves, check=check, **flags.to_dict())
    if as_json:
        click.echo(json.dumps({**analysis.to_dict(), "seed": seed and str(seed)}))
    elif not takes_stdout(page):
        fatal = analysis.game and analysis.game.first_lost
        place = played.places[fatal - 1] if fatal else None
        click.echo(analysis_text(analysis, place))
    write_page(page, Game(position, seed=seed), analysis, flags)
