"""Writes the generated parts of the reference from Click's help and the public docstrings.

Cog calls these functions from the marked places of the pages. To bring the pages up to date, run
this file. With ``--check`` it changes nothing, and fails if a page is out of date.
"""

import inspect
import re
import sys
from collections import Counter
from collections.abc import Iterable
from operator import attrgetter
from pathlib import Path
from textwrap import fill

import click
from cogapp import Cog

import lafayette
from lafayette._cli.main import cli
from lafayette._cli.options import rule_options, search_options
from lafayette._game.rules import RULES

FOLDER = Path(__file__).parent

# Text that is marked as code already, or else a flag, a lone hyphen or an unseen card.
_CODE = re.compile(r"(`[^`]*`)|(--[a-z][a-z-]*|(?<= )-(?=[ ,])|\?\?)")

Help = tuple[str, str]  # An option's flags, and its description.


def _markdown(text: str, indent: str = "") -> str:
    """Turn help or a docstring into paragraphs. Click marks lines to be kept with a backspace."""
    paragraphs = []
    for paragraph in inspect.cleandoc(text).replace("``", "`").split("\n\n"):
        if paragraph.startswith("\b"):
            paragraphs.append(f"```sh\n{inspect.cleandoc(paragraph[1:])}\n```")
        else:
            words = _CODE.sub(lambda code: code[1] or f"`{code[2]}`", " ".join(paragraph.split()))
            paragraphs.append(fill(words, 98, subsequent_indent=indent, break_on_hyphens=False))
    return "\n\n".join(paragraphs)


def _item(name: str, text: str) -> str:
    return "- " + _markdown(" ".join([f"`{name}`:", *text.split()]), indent="  ")


def _options(command: click.Command) -> list[Help]:
    context = click.Context(command)
    options = [each for each in command.params if isinstance(each, click.Option)]
    return [record for each in options if (record := each.get_help_record(context))]


def _print_options(options: Iterable[Help]) -> None:
    print()
    for flags, description in options:
        print(_item(flags.replace(" / ", "/"), description))
    print()


RULE_FLAGS = _options(click.command()(rule_options(lambda: None)))
SEARCH_FLAGS = _options(click.command()(search_options(lambda: None)))
_GROUPS = {"rule flags": RULE_FLAGS, "search flags": SEARCH_FLAGS}

_context = click.Context(cli)
_COMMANDS = {
    name: command
    for name in cli.list_commands(_context)
    if (command := cli.get_command(_context, name))
}
_USES = Counter(option for command in _COMMANDS.values() for option in _options(command))


def rule_flags() -> None:
    """Print the rule flags but `--game`, whose values `games` lists."""
    _print_options(option for option in RULE_FLAGS if not option[0].startswith("--game"))


def search_flags() -> None:
    """Print the search flags."""
    _print_options(SEARCH_FLAGS)


def shared_options() -> None:
    """Print the other options that several commands have."""
    shared = [option for option, uses in _USES.items() if uses > 1]
    _print_options(option for option in shared if option not in RULE_FLAGS + SEARCH_FLAGS)


def commands() -> None:
    """Print each command's help and its own options. Its usage line names the shared ones."""
    for name, command in _COMMANDS.items():
        options = _options(command)
        arguments = command.collect_usage_pieces(click.Context(command))[1:]
        groups = [title for title, group in _GROUPS.items() if group[0] in options]
        shared = [
            f"[{option[0].split()[0]}]"
            for option in options
            if _USES[option] > 1 and option not in RULE_FLAGS + SEARCH_FLAGS
        ]
        usage = [name, *shared, *(f"[{title}]" for title in groups), *arguments]
        print(f"\n## {name}\n\n`lafayette {' '.join(usage)}`\n\n{_markdown(command.help or '')}")
        _print_options(option for option in options if _USES[option] == 1)


def games(parent: str, *names: str) -> None:
    """Print how each named game differs from `parent`."""
    base = lafayette.Rules(game=parent).to_dict()
    print()
    for name in names:
        rules = lafayette.Rules(game=name).to_dict()
        changed = [rule for rule in RULES if rule != "game" and rules[rule] != base[rule]]
        flags = " ".join(f"--{RULES[rule].words(rules[rule])}" for rule in changed)
        print(f"- `{name}`: `{flags}`")
    print()


def _parameters(found: object) -> str:
    """Return a function's parameters without their types, and nothing for any other object."""
    if not inspect.isfunction(found) and not inspect.ismethod(found):
        return ""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(found).parameters.values()
        if parameter.name != "self"
    ]
    return str(inspect.Signature(parameters))


def api(*names: str) -> None:
    """Print the docstring of each public name. A class's members follow it, as ``Class.name``."""
    for name in names:
        found = attrgetter(name)(lafayette)
        text, parameters = inspect.getdoc(found), _parameters(found)
        if not text:
            raise ValueError(f"{name} has no docstring")
        if name[0].isupper() and "." in name:
            print(_item(name.partition(".")[2] + parameters, text))
            continue
        print(f"\n### {name}\n")
        if parameters:
            print(_markdown(f"`{name}{parameters}`"), end="\n\n")
        print(_markdown(text), end="\n\n")


if __name__ == "__main__":
    pages = [str(page) for page in sorted(FOLDER.glob("*.md"))]
    mode = sys.argv[1:] or ["-r"]
    setup = ["-n", "utf-8", "-I", str(FOLDER), "-p", "from reference import *", "--verbosity=1"]
    sys.exit(Cog().main(["cog", "-P", *setup, *mode, *pages]))
