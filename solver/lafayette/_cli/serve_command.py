"""The command `serve`."""

import webbrowser
from typing import Any

import click

from lafayette._cli.deal_argument import game_so_far, moves_option, position_option
from lafayette._cli.options import rule_options
from lafayette._cli.output import warn
from lafayette._engine.threads import in_background
from lafayette._errors import InputError
from lafayette._game.deals import deal
from lafayette._game.game import Game
from lafayette._game.meeting import OwnPolicy
from lafayette._game.rules import rules_from


@click.command("serve")
@click.argument("seed", required=False)
@position_option
@moves_option
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="The port; 0 takes any free one.  [default: 8052, or the next that is free]",
)
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    show_default=True,
    help="The address to listen on. With 0.0.0.0, other devices on your network can play.",
)
@click.option("--no-browser", is_flag=True, help="Print the address, and open no browser.")
@rule_options
def serve_command(
    seed: str | None,
    position_file: str | None,
    moves_file: str | None,
    port: int | None,
    host: str,
    no_browser: bool,
    rule_overrides: dict[str, Any],
) -> None:
    """Play in the browser, with the solver beside the table.

    Give SEED or --position to open that game. With both, the position's unseen cards are filled in
    from the seed's deal. With neither, it goes on with the browser's last game, or deals at random.
    """
    from lafayette._controller.solver import random_seed
    from lafayette._web import server
    from lafayette._web.api import Api

    if not host.strip():
        raise InputError("--host needs an address, such as 127.0.0.1")
    start, rules = None, None
    if (seed, position_file, moves_file) != (None, None, None):
        start = game_so_far(
            seed, position_file, moves_file, rule_overrides, named_is_seen=False
        ).game
    elif rule_overrides:
        rules = rules_from(rule_overrides)
        if isinstance(rules.meet, OwnPolicy):  # No request may name code, so we deal this one here.
            number = random_seed()
            start, rules = Game(deal(number, rules), seed=number), None
    api = Api(start, rules)
    with server.listen(host, port) as listener:
        api.warm_up()
        is_private, address = server.is_private(listener), server.address_of(listener)
        app = server.application(api, host, private=is_private)
        click.echo(address)
        click.echo("The table is ready. Ctrl-C stops it, and loses no game.", err=True)
        if not is_private:
            warn(["anyone who can reach this machine can play here, and use its processor"])
        if not no_browser:  # A browser in the terminal would not return until it is closed.
            in_background(lambda: webbrowser.open(address))
        server.run(app, listener)
