"""The commands that we advise, written out with every flag that bears on the result."""

import re
import shlex
from collections.abc import Mapping
from typing import Any

from lafayette._game.rules import Rules, as_flags
from lafayette._runs.manifest import SEED_RANGE, RunPlan


def without_folder(path: str) -> str:
    """For what others will read. A run may have been made on another system."""
    return re.split(r"[/\\]", path)[-1]


def command_line(arguments: list[str], rules: Rules, search: Mapping[str, Any], *last: str) -> str:
    flags = as_flags(rules)
    for name, value in search.items():
        if value is not False:
            flags += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return shlex.join(["lafayette", *arguments, *flags, *last])


def batch_command(deals: RunPlan, rules: Rules, settings: Mapping[str, Any], out: str) -> str:
    """`settings` are the search flags and `check`. Only Python can give a list of deals."""
    if deals.kind == SEED_RANGE:
        source = ["--seeds", f"{deals.first}..{deals.last}"]
    elif deals.file:
        source = ["--positions", deals.file]
    else:
        keywords = ", ".join(f"{name}={value!r}" for name, value in settings.items())
        call = f"lafayette.batch(deals, out={out!r}, rules=lafayette.{rules!r}, {keywords})"
        return f"{call}  # In Python, where deals is {deals}."
    return command_line(["batch", *source], rules, settings, "--out", out)
