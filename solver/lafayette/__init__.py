"""A solver and deal-analysis tool for Lafayette Solitaire and the Canfield family.

The names in ``__all__``, and those of ``lafayette.checker`` and ``lafayette.testing``, are public.
All else is private.
"""

import sys as _sys

# Started as the command, by its script or by -m: Ctrl-C ends it quietly even while it loads.
if "".join(_sys.orig_argv[-len(_sys.argv) :][:1]).split("/")[-1] in ("lafayette", "-mlafayette"):
    try:
        import os as _os
        import signal as _signal

        if _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler:
            _signal.signal(_signal.SIGINT, lambda number, frame: _os._exit(128 + number))
    except KeyboardInterrupt:
        raise SystemExit(130) from None

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from lafayette._errors import IllegalMoveError, InputError, InvalidPositionError, SolverError
from lafayette._game.deals import deal
from lafayette._game.game import Game
from lafayette._game.moves import Move
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._version import __version__
from lafayette._wiring import connect as _connect

if _TYPE_CHECKING:
    from lafayette._analysis.analyze import Analysis, analyze
    from lafayette._analysis.difficulty import Difficulty
    from lafayette._analysis.features import features
    from lafayette._analysis.losses import Cause
    from lafayette._analysis.review import Choice, Review
    from lafayette._analysis.solve import Result, certify, solve
    from lafayette._engine.flags import POLICIES
    from lafayette._jobs.batch import batch
    from lafayette._jobs.find import find
    from lafayette._jobs.series import Series, autoplay_seeds
    from lafayette._jobs.sweep import sweep
    from lafayette._players.dealer import Playthrough, autoplay
    from lafayette._players.hint import Alternative, Hint, hint
    from lafayette._present.figures import Estimate
    from lafayette._present.pages.replay_page import replay_page
    from lafayette._present.plots import Plot
    from lafayette._present.reports import report
    from lafayette._statistics import interval
    from lafayette._store.run import Run, open_run
    from lafayette._store.summary import Comparison, Stats

__all__ = [
    "POLICIES",
    "Alternative",
    "Analysis",
    "Cause",
    "Choice",
    "Comparison",
    "Difficulty",
    "Estimate",
    "Game",
    "Hint",
    "IllegalMoveError",
    "InputError",
    "InvalidPositionError",
    "Move",
    "Playthrough",
    "Plot",
    "Position",
    "Result",
    "Review",
    "Rules",
    "Run",
    "Series",
    "SolverError",
    "Stats",
    "__version__",
    "analyze",
    "autoplay",
    "autoplay_seeds",
    "batch",
    "certify",
    "deal",
    "features",
    "find",
    "hint",
    "interval",
    "open_run",
    "replay_page",
    "report",
    "solve",
    "sweep",
]

# Imported on first use, because NumPy and pandas take most of a second to load.
_LATE_IMPORTS = {
    "POLICIES": "lafayette._engine.flags",
    "Alternative": "lafayette._players.hint",
    "Analysis": "lafayette._analysis.analyze",
    "Cause": "lafayette._analysis.losses",
    "Choice": "lafayette._analysis.review",
    "Comparison": "lafayette._store.summary",
    "Difficulty": "lafayette._analysis.difficulty",
    "Estimate": "lafayette._present.figures",
    "Hint": "lafayette._players.hint",
    "Playthrough": "lafayette._players.dealer",
    "Plot": "lafayette._present.plots",
    "Result": "lafayette._analysis.solve",
    "Review": "lafayette._analysis.review",
    "Run": "lafayette._store.run",
    "Series": "lafayette._jobs.series",
    "Stats": "lafayette._store.summary",
    "analyze": "lafayette._analysis.analyze",
    "autoplay": "lafayette._players.dealer",
    "autoplay_seeds": "lafayette._jobs.series",
    "batch": "lafayette._jobs.batch",
    "certify": "lafayette._analysis.solve",
    "features": "lafayette._analysis.features",
    "find": "lafayette._jobs.find",
    "hint": "lafayette._players.hint",
    "interval": "lafayette._statistics",
    "open_run": "lafayette._store.run",
    "replay_page": "lafayette._present.pages.replay_page",
    "report": "lafayette._present.reports",
    "solve": "lafayette._analysis.solve",
    "sweep": "lafayette._jobs.sweep",
}


_connect()

if not _TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in ("checker", "testing"):
            return _import_module(f"lafayette.{name}")
        if name in _LATE_IMPORTS:
            return getattr(_import_module(_LATE_IMPORTS[name]), name)
        raise AttributeError(f"module 'lafayette' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted(__all__)
