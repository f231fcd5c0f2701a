"""Many games, shared among processes: the players spend too long in Python for threads."""

import multiprocessing
import signal
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import cast

from lafayette._game.deals import deal
from lafayette._game.rules import Rules
from lafayette._play.autoplay import autoplay


def play_seeds(seeds: range, rules: Rules, player: str, workers: int) -> Generator[bool]:
    """Whether each game was won, in the order that they end. Closing this stops the workers."""
    yield _wins(seeds[0], rules, player)  # Here, so that the solver is compiled only once.
    shares = [share for first in range(workers) if (share := seeds[1 + first :: workers])]
    if len(shares) == 1:
        yield from (_wins(seed, rules, player) for seed in shares[0])
        return
    with ExitStack() as stack:
        pipes = [stack.enter_context(_worker(share, rules, player)) for share in shares]
        while pipes:
            for pipe in cast(list[Connection], wait(pipes)):
                if (won := _receive(pipe)) is None:
                    pipes.remove(pipe)
                else:
                    yield won


def _wins(seed: int, rules: Rules, player: str) -> bool:
    return autoplay(deal(seed, rules), player=player).won


@contextmanager
def _worker(seeds: range, rules: Rules, player: str) -> Iterator[Connection]:
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=_work, args=(seeds, rules, player, sender), daemon=True)
    # The worker inherits this from its first instant, and leaves Ctrl-C to its parent.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        with sender:
            process.start()
    finally:
        signal.signal(signal.SIGINT, handler)
    try:
        yield receiver
    finally:
        process.kill()
        process.join()
        receiver.close()


def _work(seeds: range, rules: Rules, player: str, pipe: Connection) -> None:
    with suppress(BrokenPipeError):  # The parent is gone.
        for seed in seeds:
            pipe.send(_wins(seed, rules, player))
        pipe.send(None)


def _receive(pipe: Connection) -> bool | None:
    try:
        return cast(bool | None, pipe.recv())
    except EOFError:
        raise ChildProcessError("a worker died before it had played its games") from None
