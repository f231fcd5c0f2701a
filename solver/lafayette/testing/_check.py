"""`check_engine`: compares another rules engine, which may crash or hang, with ours."""

import contextlib
import json
import os
import random
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import wait
from dataclasses import replace
from itertools import cycle, islice
from textwrap import indent
from typing import Any

import hypothesis
from hypothesis import strategies as st

from lafayette._engine.threads import in_background
from lafayette._errors import IllegalMoveError, InputError, quoted
from lafayette._formats.narration import describe
from lafayette._game.cards import SUITS, Card, Pile, card_at
from lafayette._game.deals import deal
from lafayette._game.moves import SIDES
from lafayette._game.position import Position
from lafayette._game.rules import STANDARD, Rules
from lafayette._game.validity import faults
from lafayette.testing._strategies import (
    Pick,
    RulesChoice,
    arranged,
    one_of,
    playout,
    require_count,
    rules_strategy,
)

_MOST_SHOWN = 8
Function = Callable[[dict[str, Any]], object]
Engine = Function | Sequence[str | os.PathLike[str]]
_LONGEST_ANSWER = 2**22
_STDERR_SHOWN = 1500


def check_engine(
    engine: Engine,
    rules: RulesChoice = None,
    max_examples: int = 1000,
    seed: int | None = None,
    *,
    timeout: float | None = 15,
) -> None:
    """Raise `AssertionError`, with a shrunk counterexample, if the engine breaks the rules.

    `engine` is a function from a position's dict to ``{move: next position's dict}``, or a
    command that does the same in JSON Lines. It is tried on `max_examples` positions, and has
    `timeout` seconds for each. The same `seed` tries the same positions.
    """
    __tracebackhide__ = True  # For pytest: the message says it all.
    require_count("max_examples", max_examples, least=1)
    seed = random.SystemRandom().randrange(2**32) if seed is None else seed
    examples = _examples(random.Random(seed).randrange, _variants(rules, seed))
    with started(engine, timeout) as ask:
        trial = _Trial(ask)
        try:
            failing = next(filter(trial.fails, islice(examples, max_examples)), None)
            if failing is None:
                return
            shrink(failing, trial.fails)
        except EngineHung as error:
            raise AssertionError(_report(str(error), trial.asked, [], seed)) from None
    headline = "The engine fails on this position."
    raise AssertionError(_report(headline, trial.failed, trial.findings, seed)) from trial.cause


class _Trial:
    """Tries positions, and remembers the last one that failed."""

    asked: Position
    failed: Position

    def __init__(self, ask: Function) -> None:
        self.ask = ask
        self.findings: list[str] = []
        self.cause: BaseException | None = None

    def fails(self, position: Position) -> bool:
        self.asked, cause = position, None
        try:
            findings = list(disagreements(position, self.ask(position.to_dict())))
        except EngineFault as fault:
            findings, cause = [str(fault)], fault.__cause__
        if findings:
            self.failed, self.findings, self.cause = position, findings, cause
        return bool(findings)


def _variants(choice: RulesChoice, seed: int) -> list[Rules]:
    strategy = rules_strategy(choice)
    if not isinstance(choice, st.SearchStrategy):
        return [choice or STANDARD]
    drawn: list[Rules] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=300,
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategy)
    def collect(variant: Rules) -> None:
        drawn.append(variant)

    collect()
    random.Random(seed).shuffle(drawn)  # Hypothesis draws similar values one after another.
    return drawn


def _examples(pick: Pick, variants: list[Rules]) -> Iterator[Position]:
    """Yield the positions to try: a few from a played game, then many that are arranged."""
    rules = cycle(variants)
    while True:
        seed = 1 + pick(10**9)
        yield from islice(playout(pick, deal(seed, next(rules))), 0, 150, 15)
        for _ in range(90):
            cards = pick(1 + one_of(pick, (12, 20, 30, 40, 52)))
            yield arranged(pick, next(rules), cards)


def _report(headline: str, position: Position, findings: list[str], seed: int) -> str:
    listed = [f"- {finding}" for finding in findings[:_MOST_SHOWN]]
    if len(findings) > _MOST_SHOWN:
        listed.append(f"- and {len(findings) - _MOST_SHOWN} more")
    parts = (
        "\n".join([headline, *listed]),
        indent(str(position), "    "),
        f"As JSON: {json.dumps(position.to_dict())}\nTo repeat this check, pass seed={seed}.",
    )
    return "\n\n".join(parts)


def disagreements(position: Position, answer: object) -> Iterator[str]:
    """Yield each way in which an engine's answer differs from the rules, in words."""
    if not isinstance(answer, Mapping):
        yield f"the answer must map each move to the next position, but is {quoted(answer, 200)}"
        return
    legal = position.legal_moves()
    for move in legal:
        if move not in answer:
            yield f"{move} is legal, but the engine lacks it: {describe(position, move)}"
        elif not isinstance(answer[move], Mapping):
            yield f"{move} must lead to a position, not to {quoted(answer[move], 200)}"
        else:
            for difference in _differences(position.play(move).to_dict(), answer[move]):
                yield f"after {move}, {difference}"
    for move in answer:
        if move not in legal:
            try:
                position.play(move)
            except IllegalMoveError as error:
                yield f"the engine allows an illegal move: {error}"


def _differences(right: dict[str, Any], given: Mapping[Any, Any]) -> Iterator[str]:
    """Yield the fields that differ from the right position's, except rules and base."""
    for field in ("reserve", "tableau", "stock", "waste", *SIDES, "redeals"):
        expected, got = right.get(field), given.get(field)
        if _plain(expected) != _plain(got):
            yield f'"{field}" should be {quoted(expected, 300)}, not {quoted(got, 300)}'


def _plain(value: object) -> object:
    """Normalise a field for comparison: tuples are lists, and empty or 0 is absent."""
    if isinstance(value, list | tuple):
        return [list(item) if isinstance(item, tuple) else item for item in value] or None
    if isinstance(value, Mapping):
        return {suit: count for suit, count in value.items() if count != 0} or None
    return value


def shrink(position: Position, fails: Callable[[Position], bool]) -> Position:
    """Make a counterexample small, by sending home the cards that do not matter."""
    while simpler := next((p for p in _simpler(position) if not faults(p) and fails(p)), None):
        position = simpler
    return position


def _simpler(position: Position) -> Iterator[Position]:
    """Yield nearby positions with fewer cards left, or fewer in the columns and reserve."""
    homeward = list(_homeward(position))
    for card, after in homeward:
        yield _substituted(after, {card: None})
    yield from _set_aside(position)
    for card, after in homeward:  # Where a card matters only by its place, another stands in.
        for other in position.stock + position.waste + position.reserve:
            if other != card:
                yield _substituted(after, {card: other, other: None})


def _homeward(position: Position) -> Iterator[tuple[Card, Position]]:
    """Yield each card that is next for a foundation, and the position with that count raised."""
    for index, suit in enumerate(SUITS):
        up, down = position.up[index], position.down[index]
        if up + down < 13:
            more_up, more_down = _raised(position.up, index), _raised(position.down, index)
            yield card_at(up, suit, position.base), replace(position, up=more_up)
            yield card_at(12 - down, suit, position.base), replace(position, down=more_down)


def _raised(counts: tuple[int, ...], index: int) -> tuple[int, ...]:
    return tuple(count + (i == index) for i, count in enumerate(counts))


def _set_aside(position: Position) -> Iterator[Position]:
    ends = [card for column in position.tableau for card in column[:1] + column[1:][-1:]]
    for card in (*position.reserve, *ends):
        without = _substituted(position, {card: None})
        yield replace(without, stock=(card, *without.stock))
        yield replace(without, waste=(card, *without.waste))


def _substituted(position: Position, changes: Mapping[Card, Card | None]) -> Position:
    def changed(cards: Pile) -> Pile:
        return tuple(filter(None, (changes.get(card, card) for card in cards)))

    reserve, tableau = changed(position.reserve), []
    for column in map(changed, position.tableau):
        is_refilled = not column and position.rules.refill
        tableau.append(reserve[-1:] if is_refilled else column)
        reserve = reserve[:-1] if is_refilled else reserve
    stock, waste = changed(position.stock), changed(position.waste)
    return replace(position, reserve=reserve, tableau=tuple(tableau), stock=stock, waste=waste)


class EngineFault(Exception):
    """The engine gave no usable answer for a position."""


class EngineHung(Exception):
    """The engine did not answer in time."""


@contextlib.contextmanager
def started(engine: Engine, timeout: float | None) -> Iterator[Function]:
    """Start an engine, as a function that answers or raises `EngineFault` or `EngineHung`."""
    if callable(engine):
        yield lambda position: _within(timeout, lambda: _call(engine, position), "")
        return
    if not isinstance(engine, list | tuple) or not engine:
        raise InputError(
            f'an engine is a function or a command like ["node", "engine.js"], not {quoted(engine)}'
        )
    advice = " A command must answer each line as it comes, and flush its output."
    with contextlib.closing(_Command([os.fspath(word) for word in engine])) as command:
        yield lambda position: _within(timeout, lambda: command.ask(position), advice)


def _call(engine: Function, position: dict[str, Any]) -> object:
    try:
        return engine(position)
    except (Exception, SystemExit) as error:
        raise EngineFault(f"the engine raised {type(error).__name__}: {error}") from error


def _within(timeout: float | None, task: Callable[[], object], advice: str) -> object:
    if timeout is None:
        return task()
    outcome = in_background(task)
    if not wait([outcome], timeout).done:
        raise EngineHung(f"The engine gave no answer within the timeout of {timeout:g} s.{advice}")
    return outcome.result()


class _Command:
    """A program that answers in JSON Lines. After a fault it is started afresh."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.process: subprocess.Popen[bytes] | None = None
        self.stderr = tempfile.TemporaryFile()  # noqa: SIM115

    def ask(self, position: dict[str, Any]) -> object:
        process = self.process = self.process or self._start()
        assert process.stdin and process.stdout
        with contextlib.suppress(OSError):  # What it printed before it went tells more.
            process.stdin.write(json.dumps(position).encode() + b"\n")
            process.stdin.flush()
        if not (line := process.stdout.readline(_LONGEST_ANSWER)):
            raise self._fault(f"exited with status {process.wait()} and gave no answer")
        try:
            return json.loads(line)
        except (ValueError, RecursionError):
            printed = quoted(line.decode(errors="replace").strip(), 200)
            raise self._fault(f"printed {printed}, which is not one line of JSON") from None

    def close(self) -> None:
        self._stop()
        self.stderr.close()

    def _start(self) -> "subprocess.Popen[bytes]":
        self.stderr.seek(0)
        self.stderr.truncate()
        try:
            return subprocess.Popen(
                self.words,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.stderr,
                start_new_session=True,
            )
        except OSError as error:
            raise InputError(f"cannot start {shlex.join(self.words)}: {error.strerror}") from error

    def _stop(self) -> None:
        process, self.process = self.process, None
        if process is None:
            return
        with contextlib.suppress(OSError), process:
            os.killpg(process.pid, signal.SIGKILL)  # A launcher's children go with it.

    def _fault(self, what: str) -> EngineFault:
        said = ""
        if self.process:  # Or else the check has given up on it, and closed its files.
            self._stop()
            self.stderr.seek(max(0, self.stderr.seek(0, os.SEEK_END) - _STDERR_SHOWN))
            said = self.stderr.read().decode(errors="replace").strip()
        tail = f". Its standard error ends:\n{said}" if said else ""
        return EngineFault(f"{shlex.join(self.words)} {what}{tail}")
