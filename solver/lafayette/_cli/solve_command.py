"""The command `solve`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lafayette._cli.deal_argument import deal_argument, moves_option, played_from
from lafayette._cli.options import json_option, search_options
from lafayette._cli.output import PATH, check_output, write_output
from lafayette._cli.page_option import page_option, takes_stdout, write_page
from lafayette._engine.flags import UNKNOWN, UNWINNABLE, SearchFlags
from lafayette._errors import InputError, SolverError
from lafayette._files import Kind
from lafayette._game.lines import file_name
from lafayette._game.moves import Move
from lafayette._game.narration import card_moves, counted
from lafayette._game.position import Position

if TYPE_CHECKING:
    from lafayette._analysis.solve import Result


@click.command("solve")
@deal_argument
@moves_option
@search_options
@click.option(
    "--workers",
    metavar="N",
    type=int,
    default=1,
    show_default=True,
    help="Searches that race for the verdict, each on a core.",
)
@click.option("--shortest", is_flag=True, help="Search for the win with the fewest card moves.")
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
    workers: int,
    shortest: bool,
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
        position, flags, workers=workers, certified=bool(certificate), shortest=shortest
    )
    result = next(results)
    try:
        if in_words:
            click.echo(verdict_line(result))
            if played.moves:
                click.echo(_after(played.moves, result.verdict))
        for better in results:
            result = better
    except SolverError as error:
        raise SolverError(f"{_name(seed, played.moves)}: {error}") from None
    finally:  # Ctrl-C ends the search for a better answer, and keeps the one in hand.
        if as_json:
            click.echo(json.dumps({**result.to_dict(), "seed": seed and str(seed)}))
        if in_words:
            click.echo("\n".join(account_lines(position, result, boards=boards)).rstrip())
        _write_certificate(certificate, result)
        write_page(page, position, result, None if played.moves else seed)


def _check_certificate_path(path: Path | None, page: Path | None, as_json: bool) -> None:
    check_output(path, Kind.CERTIFICATE)
    if takes_stdout(path) and as_json:
        raise InputError("--certificate - and --json cannot both write to standard output")
    if path and page and takes_stdout(path) and takes_stdout(page):
        raise InputError("--certificate and --html cannot both write to standard output")


def _write_certificate(path: Path | None, result: "Result") -> None:
    from lafayette._analysis.certify import certificate_bytes

    if path and result.certificate:
        zipped = path.name.lower().endswith(".gz")
        write_output(path, Kind.CERTIFICATE, certificate_bytes(result.certificate, zipped=zipped))
    elif path:
        cause = "the deal is undecided" if result.verdict == UNKNOWN else "it was not finished"
        click.echo(f"No certificate was written: {cause}.", err=True)


def _name(seed: int | None, moves: list[Move]) -> str:
    source = click.get_current_context().params["position_file"]
    return (f"seed {seed}" if seed else file_name(source)) + " after the moves" * bool(moves)


def _after(moves: list[Move], verdict: str) -> str:
    made = counted(card_moves(moves), "move") + " and some turning" * (not moves[-1].target)
    advice = " To see where the game was lost, give `analyze` the same moves."
    return f"This is the position after {made}.{advice * (verdict == UNWINNABLE)}"
