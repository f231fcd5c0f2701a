"""The expressions of `find`. Python evaluates one only after every part is shown to be harmless.

Only columns, constants and operators are accepted, each with operands of the right kind. So
nothing can be called or reached, and a misspelt value is an error rather than an empty answer.
Whole numbers are Python's, so they never overflow.
"""

import ast
import math
import operator
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise
from typing import Any, NamedTuple

from lafayette._errors import InputError, quoted
from lafayette._game.cards import DECK, parse_card

NUMBER, TEXT, TRUTH = "a number", "text", "true or false"

_EXAMPLE = "verdict == 'winnable' and aces_in_reserve < 2"
_LONGEST = 2000
_HIGHEST_POWER = 20
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)
_DIVISIONS = {ast.Div: "truediv", ast.FloorDiv: "floordiv", ast.Mod: "mod"}
_EQUALITIES = (ast.Eq, ast.NotEq)

# As in pandas, & and | bind as loosely as the words do, and backticks may stand round a name.
_SIGNS = {"&": " and ", "|": " or ", "`": "", "\n": " "}
_STRING_OR_SIGN = re.compile(r"""'[^']*'|"[^"]*"|[&|`\n]""")


class Column(NamedTuple):
    """The type of a column that an expression may name."""

    kind: str
    values: tuple[str, ...] = ()
    """All that a column of text can hold, if that is known."""
    is_ordered: bool = False
    """Whether text may be sorted: in the order of `values`, or else alphabetically."""
    may_be_empty: bool = False
    """Whether some deals have None. An empty number acts as NaN does, and empty text as ''."""


@dataclass(frozen=True)
class Expression:
    """A checked expression, as Python source."""

    source: str
    columns: Mapping[str, Column]
    """The columns that it reads, by name."""

    def values(self, block: Mapping[str, Sequence[Any]], count: int) -> list[Any]:
        """Return its value in each of `count` rows."""
        read = [_comparable(block[name], column) for name, column in self.columns.items()]
        known = {"__builtins__": {}, "_divided": _divided}
        try:
            function = eval(f"lambda {', '.join(('_', *self.columns))}: {self.source}", known)
            return list(map(function, range(count), *read))
        except (ArithmeticError, ValueError, TypeError, RecursionError, SyntaxError) as error:
            raise InputError(f"cannot work out {quoted(self.source)}: {error}") from None


def _comparable(values: Sequence[Any], column: Column) -> Iterable[Any]:
    if column.is_ordered and column.values:
        return map(column.values.index, values)
    if column.may_be_empty:
        empty = math.nan if column.kind == NUMBER else ""
        return (empty if value is None else value for value in values)
    return values


def conditions(text: str, columns: Mapping[str, Column]) -> list[Expression]:
    """Check a condition, and split it at each `and`, so that cheap parts can be tried first."""
    with _reading(text, columns) as (tree, checker):
        checker.require(tree, TRUTH)
        return [_expression(part, columns) for part in _joined_by_and(tree)]


def ranking(text: str, columns: Mapping[str, Column]) -> Expression:
    """Check an expression to sort by: a number, a condition or an ordered column."""
    with _reading(text, columns) as (tree, checker):
        if checker.kind(tree) == TEXT and not (
            _names(tree) and columns[_names(tree)[0]].is_ordered
        ):
            raise InputError(f"{_shown(tree)} has no order; sort by a number, such as nodes")
        return _expression(tree, columns)


@contextmanager
def _reading(text: str, columns: Mapping[str, Column]) -> Iterator[tuple[ast.expr, "_Checker"]]:
    if not isinstance(text, str) or len(text) > _LONGEST:
        raise InputError(f"an expression is text of at most {_LONGEST:,} characters")
    spelled = _STRING_OR_SIGN.sub(lambda found: _SIGNS.get(found[0], found[0]), text)
    try:
        yield ast.parse(spelled.strip(), mode="eval").body, _Checker(columns)
    except (SyntaxError, RecursionError, MemoryError, UnicodeError):
        raise InputError(
            f"cannot read the expression {quoted(text, 80)}; write it like {_EXAMPLE}"
        ) from None


def _expression(node: ast.expr, columns: Mapping[str, Column]) -> Expression:
    named = {name: columns[name] for name in _names(node)}
    return Expression(ast.unparse(_Divisions().visit(node)), named)


class _Divisions(ast.NodeTransformer):
    """Rewrites each division that involves a column as a call of `_divided`."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        has_column, sign = bool(_names(node)), _DIVISIONS.get(type(node.op))
        self.generic_visit(node)
        if not (sign and has_column):
            return node
        return ast.Call(ast.Name("_divided"), [ast.Constant(sign), node.left, node.right], [])


def _divided(sign: str, left: float, right: float) -> float:
    """Divide as pandas does, so that a zero divisor in one deal does not end the search."""
    if right:
        return getattr(operator, sign)(left, right)  # type: ignore[no-any-return]
    return math.copysign(math.inf, left) if left and sign != "mod" else math.nan


def require_column(name: str, columns: Mapping[str, Column]) -> Column:
    """Return the column of this name, or raise an error that suggests one."""
    if name in columns:
        return columns[name]
    advice = "".join(f" Did you mean {close}?" for close in get_close_matches(name, columns, 1))
    if any(name in column.values for column in columns.values()):
        advice = f" Text needs quotes: '{name}'."
    raise InputError(f"no column {quoted(name)}.{advice} The columns are {', '.join(columns)}")


def _joined_by_and(node: ast.expr) -> Iterator[ast.expr]:
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        for part in node.values:
            yield from _joined_by_and(part)
    else:
        yield node


def _names(node: ast.expr) -> tuple[str, ...]:
    return tuple(dict.fromkeys(part.id for part in ast.walk(node) if isinstance(part, ast.Name)))


def _shown(node: ast.expr) -> str:
    return f"`{ast.unparse(node)[:60]}`"


class _Checker:
    """Finds the type of each part of an expression, and rewrites pandas' syntax as Python's."""

    def __init__(self, columns: Mapping[str, Column]) -> None:
        self.columns = columns

    def require(self, node: ast.expr, kind: str) -> str:
        if (found := self.kind(node)) != kind:
            raise InputError(f"{_shown(node)} is {found}, where the expression needs {kind}")
        return kind

    def kind(self, node: ast.expr) -> str:
        match node:
            case ast.Name(name):
                return require_column(name, self.columns).kind
            case ast.Constant(bool()):
                return TRUTH
            case ast.Constant(int() | float()):
                return NUMBER
            case ast.Constant(str()):
                return TEXT
            case ast.UnaryOp(sign, operand):
                node.op = ast.Not() if isinstance(sign, ast.Invert) else sign
                return self.require(operand, TRUTH if isinstance(node.op, ast.Not) else NUMBER)
            case ast.BoolOp(_, parts):
                for part in parts:
                    self.require(part, TRUTH)
                return TRUTH
            case ast.BinOp(left, sign, right) if isinstance(sign, _ARITHMETIC):
                if isinstance(sign, ast.Pow) and not _is_small_power(left, right):
                    raise InputError(f"{_shown(node)} is too large a power; write it like 10**6")
                self.require(left, NUMBER)
                return self.require(right, NUMBER)
            case ast.Compare(first, signs, rest) if not _has_is(signs):
                for place, (left, right) in enumerate(pairwise([first, *rest])):
                    self._compare(left, signs[place], right)
                    if isinstance(right, ast.List | ast.Tuple):
                        is_negated = isinstance(signs[place], ast.NotEq | ast.NotIn)
                        signs[place] = ast.NotIn() if is_negated else ast.In()
                return TRUTH
        raise InputError(
            f"{_shown(node)} is not allowed: an expression has only columns, numbers, text in "
            f"quotes, arithmetic, comparisons, `in [...]`, `and`, `or` and `not`"
        )

    def _compare(self, left: ast.expr, sign: ast.cmpop, right: ast.expr) -> None:
        kind, others = self.kind(left), [right]
        is_membership = isinstance(sign, ast.In | ast.NotIn)
        if isinstance(right, ast.List | ast.Tuple) and isinstance(
            sign, (ast.In, ast.NotIn, *_EQUALITIES)
        ):
            others = right.elts
            if any(map(_names, others)) or not _names(left):
                raise InputError(f"{_shown(right)} must list values for a column on its left")
        elif is_membership:
            self.kind(right)
            raise InputError(f"`in` needs a list, such as [1, 2], not {_shown(right)}")
        for other in others:
            self.require(other, kind)
            if kind == TEXT:
                is_ordering = not (is_membership or isinstance(sign, _EQUALITIES))
                self._compare_text(left, other, is_ordering)
                self._compare_text(other, left, is_ordering)

    def _compare_text(self, name: ast.expr, value: ast.expr, is_ordering: bool) -> None:
        """Check a value against a column of text, and spell it as the column does."""
        if not isinstance(name, ast.Name):
            return
        column = self.columns[name.id]
        if is_ordering and not column.is_ordered:
            raise InputError(f"{name.id} has no order; compare it with == or in [...]")
        if isinstance(value, ast.Constant) and column.values:
            typed, of_cards = str(value.value), column.values == DECK
            value.value = parse_card(typed) if of_cards else typed.lower()
            if value.value not in column.values:
                choices = (
                    "a card, such as 'QS'" if of_cards else " or ".join(map(repr, column.values))
                )
                raise InputError(f"{name.id} is never {quoted(typed)}; it is {choices}")
            if column.is_ordered:
                value.value = column.values.index(str(value.value))


def _has_is(signs: list[ast.cmpop]) -> bool:
    return any(isinstance(sign, ast.Is | ast.IsNot) for sign in signs)


def _is_small_power(base: ast.expr, power: ast.expr) -> bool:
    """Return whether a power is quick to compute. Python would spend hours on 9**9**9."""
    match base, power:
        case ast.Name() | ast.Constant(), ast.Constant(int() | float() as value):
            return value <= _HIGHEST_POWER
    return False
