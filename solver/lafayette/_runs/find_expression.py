"""The expression of `find`: pandas evaluates it, once every part is known to be harmless.

Only columns, constants and operators pass, each with operands of the right kind. So nothing can
be called or reached, and a misspelt value is an error rather than an empty answer.
"""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise
from typing import NamedTuple

import pandas as pd

from lafayette._errors import InputError, quoted
from lafayette._game.cards import DECK, parse_card

NUMBER, TEXT, TRUTH = "a number", "text", "true or false"

_EXAMPLE = "verdict == 'winnable' and aces_in_reserve < 2"
_LONGEST = 2000
_HIGHEST_POWER = 20
_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow)
_EQUALITIES = (ast.Eq, ast.NotEq)

# In pandas, & and | bind as loosely as the words do, and backticks may stand round a name.
_SIGNS = {"&": " and ", "|": " or ", "`": "", "\n": " "}
_STRING_OR_SIGN = re.compile(r"""'[^']*'|"[^"]*"|[&|`\n]""")


class Column(NamedTuple):
    kind: str
    values: tuple[str, ...] = ()
    """All that a column of text can hold, if that is known."""
    is_ordered: bool = False


@dataclass(frozen=True)
class Condition:
    text: str
    names: tuple[str, ...]

    def keep(self, frame: pd.DataFrame) -> pd.DataFrame:
        try:
            holds = frame.eval(self.text, engine="python", local_dict={}, global_dict={})
        except (ArithmeticError, ValueError, TypeError, RecursionError) as error:
            raise InputError(f"cannot work out {quoted(self.text)}: {error}") from None
        return frame[pd.Series(holds, frame.index, bool)]


def conditions(expression: str, columns: Mapping[str, Column]) -> list[Condition]:
    """The parts that `and` joins, so that a cheap one can spare deals a dear one."""
    if not isinstance(expression, str) or len(expression) > _LONGEST:
        raise InputError(f"an expression is text of at most {_LONGEST:,} characters")
    spelled = _STRING_OR_SIGN.sub(lambda found: _SIGNS.get(found[0], found[0]), expression)
    try:
        tree = ast.parse(spelled.strip(), mode="eval").body
        _Checker(columns).require(tree, TRUTH)
        return [Condition(ast.unparse(part), _names(part)) for part in _joined_by_and(tree)]
    except (SyntaxError, RecursionError, MemoryError, UnicodeError):
        raise InputError(
            f"cannot read the expression {quoted(expression, 80)}; write it like {_EXAMPLE}"
        ) from None


def require_column(name: str, columns: Mapping[str, Column]) -> Column:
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
    def __init__(self, columns: Mapping[str, Column]) -> None:
        self.columns = columns

    def require(self, node: ast.expr, kind: str) -> str:
        if (found := self._kind(node)) != kind:
            raise InputError(f"{_shown(node)} is {found}, where the expression needs {kind}")
        return kind

    def _kind(self, node: ast.expr) -> str:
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
                for relation, (left, right) in zip(signs, pairwise([first, *rest]), strict=True):
                    self._compare(left, relation, right)
                return TRUTH
        raise InputError(
            f"{_shown(node)} is not allowed: an expression has only columns, numbers, text in "
            f"quotes, arithmetic, comparisons, `in [...]`, `and`, `or` and `not`"
        )

    def _compare(self, left: ast.expr, sign: ast.cmpop, right: ast.expr) -> None:
        kind, others = self._kind(left), [right]
        is_membership = isinstance(sign, ast.In | ast.NotIn)
        if isinstance(right, ast.List | ast.Tuple) and isinstance(
            sign, (ast.In, ast.NotIn, *_EQUALITIES)
        ):
            others = right.elts
            if any(map(_names, others)) or not _names(left):
                raise InputError(f"{_shown(right)} must list values for a column on its left")
        elif is_membership:
            self._kind(right)
            raise InputError(f"`in` needs a list, such as [1, 2], not {_shown(right)}")
        for other in others:
            self.require(other, kind)
            if kind == TEXT:
                is_ordering = not (is_membership or isinstance(sign, _EQUALITIES))
                self._compare_text(left, other, is_ordering)
                self._compare_text(other, left, is_ordering)

    def _compare_text(self, name: ast.expr, value: ast.expr, is_ordering: bool) -> None:
        """Also spells the value as the column does."""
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


def _has_is(signs: list[ast.cmpop]) -> bool:
    return any(isinstance(sign, ast.Is | ast.IsNot) for sign in signs)


def _is_small_power(base: ast.expr, power: ast.expr) -> bool:
    """Python would work on 9**9**9 for hours."""
    match base, power:
        case ast.Name() | ast.Constant(), ast.Constant(int() | float() as value):
            return value <= _HIGHEST_POWER
    return False
