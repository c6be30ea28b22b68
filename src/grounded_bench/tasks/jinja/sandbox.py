"""Jinja's sandbox, with each filter, test, method and operator counted, and careful with cells."""

import re
from collections.abc import Callable, Iterator
from functools import partial, wraps
from typing import Any

from jinja2 import StrictUndefined
from jinja2.runtime import Context, Macro
from jinja2.sandbox import ImmutableSandboxedEnvironment

from grounded_bench.tasks.jinja import comparisons, steps
from grounded_bench.tasks.jinja.cells import NotANumber, guard, number, refuse
from grounded_bench.tasks.jinja.labels import Labels
from grounded_bench.tasks.jinja.spacing import marked, settled
from grounded_bench.utils import limits
from grounded_bench.utils.text import Padded, padded_like

_ARTICLE = re.compile(r"(The|An?) ")
_JOINING = frozenset({"join", "format", "%", "+", "~"})
_REWRITING = frozenset({"lower", "upper", "title", "capitalize", "casefold", "string", "replace"})
_TRIMMING = frozenset({"trim", "strip", "lstrip", "rstrip"})
_FREE = frozenset({"length", "count", "first", "last", "default", "d", "defined", "undefined"})
"""Filters and tests that take no longer on a large value."""
_NOT_FOR_TEXT = frozenset({"true", "false", "odd", "even", "divisibleby"})


def clause(sentence: str) -> str:
    """A sentence ready for embedding: no final period, and a leading article (never a name) lowered."""
    text = sentence[0].lower() + sentence[1:] if _ARTICLE.match(sentence) else sentence
    return padded_like(text.removesuffix("."), sentence)


def _printed(value: Any) -> Any:
    """An empty cell would leave a hole in the prompt, and the item would be scored all the same."""
    if value is None or (isinstance(value, str) and not value.strip()):
        raise ValueError("a value is empty. Fill in its cell, or put {% if %} around it.")
    if type(value) is str:
        return value
    if isinstance(value, list | dict):
        raise ValueError("a value is a list or an object. Pick a part of it, or use | join.")
    return marked(value) if isinstance(value, Padded) else value


def _applied(name: str, function: Callable[..., Any], subject: Any, /, *given: Any, **options: Any) -> Any:
    """`function(subject, ...)`, paid for. What is made from a cell is still treated as one."""
    steps.admit(name, subject, [*given, *options.values()])
    if name in _JOINING:
        found = function(marked(subject), *map(marked, given), **{k: marked(v) for k, v in options.items()})
        return steps.weighed(settled(found) if isinstance(found, str) else found)
    found = function(subject, *given, **options)
    if isinstance(found, Iterator):
        found = [steps.weighed(entry) for entry in found if steps.spend(1)]
    elif isinstance(found, str) and name in _REWRITING | _TRIMMING:
        found = padded_like(found, subject) if name in _REWRITING else found
        found = guard(found) if isinstance(subject, NotANumber) else found
    return steps.weighed(found)


def _counted(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    passed = int(hasattr(function, "jinja_pass_arg"))  # Jinja gives these its context before the subject.

    @wraps(function)
    def counted(*given: Any, **options: Any) -> Any:
        return _applied(name, partial(function, *given[:passed]), *given[passed:], **options)

    return counted


def _careful(name: str, test: Callable[..., Any]) -> Callable[..., Any]:
    """A test that is never silently false of a cell. `select` and its like call tests as they run."""

    def careful(value: Any, *given: Any, **options: Any) -> Any:
        if isinstance(value, str) and (name in _NOT_FOR_TEXT or (name == "none" and value == "")):
            refuse(value)
        if name in comparisons.TESTS and given:
            labels = given[0] if isinstance(given[0], list | tuple | dict) else given[:1]
            value = Labels(labels).read(value, whole=name != "in" or not isinstance(given[0], str))
        return test(value, *given, **options)

    return careful


def _joined(parts: list[Any]) -> Any:
    return _applied("~", lambda pieces: "".join(map(str, pieces)), parts)


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(ImmutableSandboxedEnvironment.default_binop_table)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        """Bytes have no use in a prompt, and would escape the limits on text."""
        return attr not in ("encode", "to_bytes") and super().is_safe_attribute(obj, attr, value)

    def getattr(self, obj: Any, attribute: str) -> Any:
        steps.spend(2)
        found = super().getattr(obj, attribute)
        return guard(found) if isinstance(obj, dict) else found

    def getitem(self, obj: Any, argument: Any) -> Any:
        steps.spend(2)
        found = super().getitem(obj, steps.weighed(argument))
        return guard(found) if isinstance(obj, dict) else found

    def call(self, context: Context, function: Any, /, *given: Any, **options: Any) -> Any:
        own = {key: options.pop(key) for key in ("_loop_vars", "_block_vars") if key in options}
        method = getattr(function, "__wrapped__", function) if callable(function) else function
        name = "" if isinstance(method, Macro) else str(getattr(method, "__name__", ""))
        owner = None if name == "get" else getattr(method, "__self__", None)
        call = partial(super().call, context, function, **own)
        return _applied(
            name, lambda _, /, *positional, **named: call(*positional, **named), owner, *given, **options
        )

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        for cell, other in [(left, right), (right, left)]:
            if isinstance(cell, NotANumber) and isinstance(other, NotANumber | int | float):
                refuse(cell)
        if operator in ("*", "**"):
            sizes = [
                abs(operand) if isinstance(operand, int | float) else len(operand)
                for operand in (left, right)
            ]
            repeats = not all(isinstance(operand, int | float) for operand in (left, right))
            if max(sizes) > 100 if operator == "**" else repeats and sizes[0] * sizes[1] > limits.TEXT_LENGTH:
                raise ValueError(steps.TOO_LONG)
        return _applied(operator, self.binop_table[operator], left, right)


def _environment() -> _Sandbox:
    sandbox = _Sandbox(
        undefined=StrictUndefined, finalize=_printed, keep_trailing_newline=True, optimized=False
    )
    sandbox.globals.clear()  # They would stand in for a missing column called `range` or `dict`.
    filters: dict[str, Any] = sandbox.filters
    tests: dict[str, Any] = sandbox.tests
    del (
        filters["random"],
        filters["urlize"],
    )  # One differs between runs, and the other has no bound on its time.
    filters |= {"float": number, "int": lambda value: int(number(value))}
    for name in (*_NOT_FOR_TEXT, *comparisons.TESTS, "none"):
        tests[name] = _careful(name, tests[name])
    for table in (filters, tests):
        for name in table.keys() - _FREE:
            table[name] = _counted("%" if name == "format" else name, table[name])
    filters |= {"clause": clause, "_joined": _joined, **steps.FILTERS, **comparisons.FILTERS}
    return sandbox


ENVIRONMENT = _environment()
