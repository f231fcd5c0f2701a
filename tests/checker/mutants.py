"""Changes one thing at a time in the checker, and requires a quick test of this folder to fail.

    python tests/checker/mutants.py [--every N] [NAME ...]

It prints the survivors. Those in equivalent.toml change nothing that is accepted, and are skipped.
"""

import argparse
import ast
import copy
import os
import resource
import signal
import sys
import tempfile
import time
import tomllib
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import pytest

from lafayette import checker

FOLDER = Path(__file__).parent
SWAPS = {ast.BitAnd: ast.BitOr, ast.Add: ast.Sub, ast.Sub: ast.Add, ast.LShift: ast.RShift}
SWAPS |= {ast.RShift: ast.LShift, ast.Mult: ast.Add, ast.FloorDiv: ast.Mod, ast.Mod: ast.FloorDiv}
SWAPS |= {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
SWAPS |= {ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.In: ast.NotIn}
SWAPS |= {ast.Is: ast.IsNot, ast.IsNot: ast.Is}
OPPOSITES = {"UP": "DOWN", "DOWN": "UP", "min": "max", "max": "min"}


class Mutant(NamedTuple):
    name: str
    function: str
    source: str


def changes(node):
    """What the node may be replaced with."""
    match node:
        case ast.BinOp(left, ast.BitOr() | ast.BitXor() | ast.BitAnd(), right):
            yield from (left, right)
        case ast.BinOp(left, sign, right) if type(sign) in SWAPS:
            yield ast.BinOp(left, SWAPS[type(sign)](), right)
        case ast.BoolOp(sign, parts):
            yield from (ast.BoolOp(sign, parts[:n] + parts[n + 1 :]) for n in range(len(parts)))
        case ast.Compare(left, signs, others):
            for n, sign in enumerate(signs):
                yield ast.Compare(left, [*signs[:n], SWAPS[type(sign)](), *signs[n + 1 :]], others)
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.IfExp(_, yes, no):
            yield from (yes, no)
        case ast.If(_, body, otherwise):
            yield from (ast.If(ast.Constant(always), body, otherwise) for always in (True, False))
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield ast.Constant(value + 1)
        case ast.Name(name, ast.Load()) if name in OPPOSITES:
            yield ast.Name(OPPOSITES[name])
        case ast.Expr(ast.Call()) | ast.AugAssign():
            yield ast.Pass()


def places(node):
    """Each node below this one, and where it is held. Messages are left alone."""
    for field, value in ast.iter_fields(node):
        holder, keys = (value, range(len(value))) if type(value) is list else (vars(node), [field])
        for key in keys:
            child = holder[key]
            if isinstance(child, ast.AST) and field != "annotation":
                yield child, holder, key
                yield from () if isinstance(child, ast.JoinedStr) else places(child)


def first_line(node):
    return ast.unparse(node).splitlines()[0].partition(", '")[0]


def mutants(source):
    tree, seen = ast.parse(source), Counter()
    parts = [ast.unparse(statement) for statement in tree.body]
    for index, statement in enumerate(tree.body):
        function = getattr(statement, "name", "module")
        for node, holder, key in places(wrapper := ast.Module([copy.deepcopy(statement)], [])):
            for other in changes(node):
                name = f"{function}: {first_line(node)} -> {first_line(other)}"
                seen[name] += 1
                holder[key] = other
                text = "\n".join([*parts[:index], ast.unparse(wrapper), *parts[index + 1 :]])
                holder[key] = node
                yield Mutant(name + f" #{seen[name]}" * (seen[name] > 1), function, text)


def equivalent():
    groups = tomllib.loads((FOLDER / "equivalent.toml").read_text(encoding="utf-8"))["group"]
    return {name for group in groups for name in group["mutants"]}


class Hunt:
    """A pytest plugin. It runs the tests once as they are, then in a fork for each mutant."""

    def __init__(self, mutants):
        self.mutants, self.survivors, self.seconds = mutants, [], {}
        self.tests = defaultdict(list)  # Those that reach each function, likely killers first.

    def pytest_runtestloop(self, session):
        for test in session.items:
            self.survey(test)
        for tests in self.tests.values():
            tests.sort(key=self.seconds.get)
        for mutant in self.mutants:
            tests = self.tests[mutant.function]
            if (killer := self.killer(mutant, tests)) is None:
                self.survivors.append(mutant.name)
                print("survived:", mutant.name, file=sys.__stderr__, flush=True)
            else:
                tests.insert(0, tests.pop(killer))
        return True

    def survey(self, test):
        called = {"module"}
        assert passes(test), test.nodeid  # This fills the caches of samples.
        for cached in (checker.unlisted_columns, checker.card_set, checker.read_move):
            cached.cache_clear()  # Or the trace would not see them called.
        start = time.process_time()
        sys.settrace(lambda frame, *_: called.add(frame.f_code.co_name))
        passes(test)
        sys.settrace(None)
        self.seconds[test] = time.process_time() - start
        for function in called:
            self.tests[function].append(test)

    def killer(self, mutant, tests):
        with tempfile.TemporaryDirectory() as folder:
            if child := os.fork():
                status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
                return None if status == 255 else max(status, 0)
            number = 0
            try:
                resource.setrlimit(resource.RLIMIT_DATA, (2**32, 2**32))
                signal.setitimer(signal.ITIMER_VIRTUAL, 1)  # An endless loop counts as killed.
                checker.__file__ = str(Path(folder) / "checker.py")
                Path(checker.__file__).write_text(mutant.source, encoding="utf-8")
                exec(mutant.source, vars(checker))
                for number, test in enumerate(tests):  # noqa: B007
                    signal.setitimer(signal.ITIMER_VIRTUAL, 1 + 5 * self.seconds[test])
                    if not passes(test):
                        break
                else:
                    number = 255
            finally:
                os._exit(number)


def passes(test):
    test.config.hook.pytest_runtest_protocol(item=test, nextitem=None)
    return not test.session.testsfailed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only mutants whose names start so")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="try one mutant in N")
    given, skipped = parser.parse_args(), equivalent()
    every = list(mutants(Path(checker.__file__).read_text(encoding="utf-8")))
    chosen = [one for one in every if one.name.startswith(tuple(given.names) or "")]
    hunt = Hunt([one for one in chosen if one.name not in skipped][:: given.every])
    options = ["-p", "no:terminal", "-p", "no:cacheprovider", "--assert=plain"]
    if pytest.main([str(FOLDER), *options], plugins=[hunt]):
        return "the tests must pass before anything is mutated"
    tried, survived = len(hunt.mutants), len(hunt.survivors)
    print(f"{len(every)} mutants: {len(skipped)} equivalent, {tried} tried, {survived} survived")
    return int(survived > 0)


if __name__ == "__main__":
    sys.exit(main())
