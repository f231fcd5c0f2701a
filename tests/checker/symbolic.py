"""Runs the checker's source on z3 terms, taking both sides of every branch that is not decided.

A set of cards is a 64-bit vector and a count is an integer. A list is a `Listing`, in which each
item has a condition for being there. Only the Python that the checker's core uses is known.
"""

import ast
import operator
from functools import reduce

import z3

BITWISE = {ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor}
OPERATORS = BITWISE | {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Mod: operator.mod},
    **{ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le},
    **{ast.Gt: operator.gt, ast.GtE: operator.ge},
}
SHIFTS = {ast.LShift: operator.lshift, ast.RShift: operator.rshift}
COUNTS = {"columns", "carried", "orphans", "more"}


class Listing(list):
    """Pairs of a condition and an item."""

    @classmethod
    def of(cls, items):
        return items if isinstance(items, cls) else cls((True, item) for item in items)


def is_term(value):
    return isinstance(value, z3.ExprRef)


def as_set(value):
    if isinstance(value, z3.BitVecRef):
        return value
    if is_term(value) and not z3.is_int_value(value):  # A choice between two constant sets.
        assert z3.is_app_of(value, z3.Z3_OP_ITE)
        return z3.If(value.arg(0), as_set(value.arg(1)), as_set(value.arg(2)))
    return z3.BitVecVal(value.as_long() if is_term(value) else value, 64)


def any_set():
    return z3.FreshConst(z3.BitVecSort(64))


def truth(value):
    if is_term(value):
        return value if isinstance(value, z3.BoolRef) else value != 0
    return bool(value)


def negated(condition):
    return z3.Not(condition) if is_term(condition) else not condition


def both(*conditions):
    terms = [one for one in conditions if one is not True]
    if any(one is False for one in terms):
        return False
    return z3.And(terms) if len(terms) > 1 else terms[0] if terms else True


def either(*conditions):
    terms = [one for one in conditions if one is not False]
    if any(one is True for one in terms):
        return True
    return z3.Or(terms) if len(terms) > 1 else terms[0] if terms else False


def choice(condition, yes, no):
    if condition is True or yes is no or (type(yes) is type(no) is int and yes == no):
        return yes
    if condition is False:
        return no
    if isinstance(yes, tuple):
        parts = [choice(condition, one, other) for one, other in zip(yes, no, strict=True)]
        return yes._make(parts) if hasattr(yes, "_make") else tuple(parts)
    if isinstance(yes, z3.BitVecRef) or isinstance(no, z3.BitVecRef):
        return z3.If(condition, as_set(yes), as_set(no))
    return z3.If(condition, yes, no)


def has(cards, card):
    index = card.bit_length() - 1
    return z3.Extract(index, index, as_set(cards)) == 1


def one_if(condition):
    return z3.If(condition, 1, 0)


def bit_count(cards):
    among = 2**64 - 1
    if z3.is_app_of(cards, z3.Z3_OP_BAND) and z3.is_bv_value(cards.arg(1)):
        cards, among = cards.arg(0), cards.arg(1).as_long()
    return z3.Sum([0, *(one_if(has(cards, 1 << i)) for i in range(64) if among >> i & 1)])


def operated(sign, left, right):
    if isinstance(left, tuple):
        assert isinstance(sign, ast.NotEq)
        return either(*(operated(sign, *pair) for pair in zip(left, right, strict=True)))
    if not is_term(left) and not is_term(right):
        return (OPERATORS | SHIFTS | {ast.FloorDiv: operator.floordiv})[type(sign)](left, right)
    if type(sign) in BITWISE:
        return BITWISE[type(sign)](as_set(left), as_set(right))
    is_set = isinstance(left, z3.BitVecRef) or isinstance(right, z3.BitVecRef)
    assert not is_set or isinstance(sign, ast.Eq | ast.NotEq), "arithmetic on a set"
    return OPERATORS[type(sign)](left, right)


class Path:
    """The variables at one place in a function, and the condition for getting there."""

    def __init__(self, reached, names):
        self.reached, self.names = reached, dict(names)

    def given(self, condition):
        return Path(both(self.reached, condition), self.names)

    def joined(self, condition, other):
        """The condition tells this path from the other."""
        if self.reached is False or other.reached is False:
            return other if self.reached is False else self
        names = self.names | other.names
        for name in self.names.keys() & other.names.keys():
            names[name] = choice(condition, self.names[name], other.names[name])
        return Path(either(self.reached, other.reached), names)


class Machine:
    """Runs the functions of a source text.

    `stand_ins` replace functions, or `bit_count`, by name. `after_turn` gets the path after each
    turn of a `for` loop. A `while` loop needs an `invariant`, a function of the variables; that
    it holds at first and after any turn is added to `obligations`.
    """

    def __init__(self, source):
        self.module = {"__name__": "copy"}
        exec(source, self.module)
        tree = ast.parse(source)
        self.functions = {node.name: node for node in tree.body if type(node) is ast.FunctionDef}
        self.using()

    def using(self, after_turn=None, invariant=None, **stand_ins):
        self.stand_ins = {"bit_count": bit_count, "sum": sum} | stand_ins
        self.after_turn, self.invariant = after_turn, invariant
        self.reached, self.obligations = True, []
        return self

    def call(self, name, *values):
        return self.stand_ins[name](*values) if name in self.stand_ins else self.run(name, *values)

    def run(self, name, *values):
        if name in ("min", "max") and any(map(is_term, values)):
            one, other = values
            return z3.If(one < other, *(values if name == "min" else values[::-1]))
        if name in ("min", "max", "range") or all(type(value) is int for value in values):
            result = eval(name, self.module)(*values)
            return Listing.of(result) if isinstance(result, list | range) else result
        *earlier, (_, last) = self.returns(name, *values) or [(True, None)]
        return reduce(lambda rest, result: choice(*result, rest), reversed(earlier), last)

    def returns(self, name, *values):
        """For each `return`, the condition for getting there and the value."""
        function, results = self.functions[name], []
        names = zip([argument.arg for argument in function.args.args], values, strict=True)
        caller = self.reached
        self.block(function.body, Path(caller, names), results)
        self.reached = caller
        return results

    def block(self, statements, path, results):
        for statement in statements:
            if path.reached is not False:
                path = self.step(statement, path, results)
        return path

    def step(self, statement, path, results):
        names, self.reached = path.names, path.reached
        match statement:
            case ast.Expr(ast.Constant()):
                pass
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [item])):
                names[name].append((path.reached, self.value(item, names)))
            case ast.Expr(value):
                self.value(value, names)
            case ast.Assign([target], value):
                self.assign(target, self.value(value, names), names)
            case ast.AugAssign(ast.Name(name), sign, value):
                names[name] = operated(sign, names[name], self.value(value, names))
            case ast.Return(value):
                results.append((path.reached, self.value(value, names)))
                return path.given(False)
            case ast.If(test, body, otherwise):
                holds = truth(self.value(test, names))
                yes = self.block(body, path.given(holds), results)
                no = self.block(otherwise, path.given(negated(holds)), results)
                return yes.joined(holds, no)
            case ast.For(target, items, body, []):
                return self.loop(target, Listing.of(self.value(items, names)), body, path, results)
            case ast.While(test, body, []):
                return self.induction(test, body, path, results)
            case _:
                raise NotImplementedError(ast.unparse(statement))
        return path

    def loop(self, target, items, body, path, results):
        for there, item in items:
            turn = path.given(there)
            self.assign(target, item, turn.names)
            path = self.block(body, turn, results).joined(there, path.given(negated(there)))
            if self.after_turn:
                self.after_turn(path)
        return path

    def induction(self, test, body, path, results):
        """The variables that the body assigns start a turn with any values that the invariant
        allows. Those that count must be named in `COUNTS`."""
        self.obligations.append(z3.Implies(path.reached, self.invariant(path.names)))
        nodes = [node for statement in body for node in ast.walk(statement)]
        for node in nodes:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                is_count = node.id in COUNTS
                path.names[node.id] = z3.FreshInt() if is_count else any_set()
        path = path.given(self.invariant(path.names))
        holds = truth(self.value(test, path.names))
        turn = self.block(body, path.given(holds), results)
        self.obligations.append(z3.Implies(turn.reached, self.invariant(turn.names)))
        return path.given(negated(holds))

    def assign(self, target, value, names):
        if isinstance(target, ast.Name):
            names[target.id] = value
        else:
            for part, item in zip(target.elts, value, strict=True):
                self.assign(part, item, names)

    def value(self, expression, names):
        def of(part):
            return self.value(part, names)

        match expression:
            case ast.Constant(constant):
                return constant
            case ast.Name(name):
                return names[name] if name in names else self.module[name]
            case ast.Attribute(owner, name):
                return getattr(of(owner), name)
            case ast.Tuple(parts):
                return tuple(map(of, parts))
            case ast.List(parts):
                return Listing.of(map(of, parts))
            case ast.Subscript(owner, ast.Slice(None, end, None)):
                owner, end = of(owner), of(end)
                return Listing(owner[:end]) if isinstance(owner, Listing) else owner[:end]
            case ast.Subscript(owner, index):
                return of(owner)[of(index)]
            case ast.BinOp(left, sign, right):
                return operated(sign, of(left), of(right))
            case ast.Compare(first, signs, others):
                sides = list(map(of, [first, *others]))
                return both(*map(operated, signs, sides, sides[1:]))
            case ast.UnaryOp(ast.Not(), operand):
                return negated(truth(of(operand)))
            case ast.UnaryOp(ast.Invert(), operand):
                return ~as_set(cards) if is_term(cards := of(operand)) else ~cards
            case ast.UnaryOp(ast.USub(), operand):
                return -of(operand)
            case ast.BoolOp(sign, parts):
                is_or = isinstance(sign, ast.Or)
                result = not is_or
                for part in parts:
                    if result is not is_or:
                        result = (either if is_or else both)(result, truth(of(part)))
                return result
            case ast.IfExp(test, yes, no):
                holds = truth(of(test))
                return (
                    choice(holds, of(yes), of(no)) if is_term(holds) else of(yes if holds else no)
                )
            case ast.Call(ast.Attribute(owner, "bit_count"), []):
                cards = of(owner)
                return self.call("bit_count", cards) if is_term(cards) else cards.bit_count()
            case ast.Call(ast.Attribute(owner, "_replace"), [], changes):
                return of(owner)._replace(**{change.arg: of(change.value) for change in changes})
            case ast.Call(ast.Name(name), arguments, []):
                return self.call(name, *map(of, arguments))
        raise NotImplementedError(ast.unparse(expression))
