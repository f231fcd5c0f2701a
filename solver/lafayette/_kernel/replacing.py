"""Teaches Numba the `_replace` of a named tuple of integers, once it is imported."""

from inspect import Parameter, Signature
from typing import Any

from numba import types
from numba.core.typing.templates import AttributeTemplate, bound_function, infer_getattr, signature
from numba.extending import lower_builtin

_NAME = "namedtuple._replace"
_BY_NAME = Parameter.POSITIONAL_OR_KEYWORD


@infer_getattr
class _Typing(AttributeTemplate):  # type: ignore[misc]
    key = types.BaseNamedTuple

    @bound_function(_NAME)  # type: ignore[untyped-decorator]
    def resolve__replace(self, kind: Any, _: Any, given: dict[str, Any]) -> Any:
        """Every field is an argument, and one that stays as it is has the type None."""
        fields = zip(kind.fields, kind.types, strict=True)
        arguments = [field if name in given else types.none for name, field in fields]
        names = [Parameter(name, _BY_NAME, default=None) for name in kind.fields]
        return signature(kind, *arguments).replace(pysig=Signature(names))


@lower_builtin(_NAME, types.BaseNamedTuple, types.VarArg(types.Any))  # type: ignore[untyped-decorator]
def _lowering(context: Any, builder: Any, call: Any, values: Any) -> Any:
    replaced = values[0]
    for index, (kind, value) in enumerate(zip(call.args[1:], values[1:], strict=True)):
        if kind != types.none:
            replaced = builder.insert_value(replaced, value, index)
    return replaced
