"""Jinja templates: sandboxed, strict about undefined names, and the same on every run."""

import re
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any, NoReturn

from jinja2 import StrictUndefined, Template, TemplateSyntaxError, meta
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from grounded_bench import limits
from grounded_bench.errors import BenchError, first_line

_TOO_LONG = f"its result is over the limit of {limits.TEXT_LENGTH:,} characters."
_NUMBER_OR_TRUTH = re.compile(r"true|false|yes|no|[-+]?\d+(\.\d*)?", re.IGNORECASE)


def clause(sentence: str) -> str:
    """A sentence ready for embedding: no final period, and a leading article (never a name) lowered."""
    return re.sub(r"^(The|An?)\b(?= )", lambda word: word[0].lower(), sentence).removesuffix(".")


class _NotANumber(str):
    """A cell such as `0` or `false`. It is text, so `if label` and `label == 1` would be silently wrong."""

    __hash__ = str.__hash__

    def __bool__(self) -> bool:
        if re.fullmatch(r"false|no|[-+]?0*\.?0*", self, re.IGNORECASE):
            self._refuse()
        return True

    def __eq__(self, other: object) -> bool:
        if isinstance(other, int | float):
            self._refuse()
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __lt__(self, other: object) -> NoReturn:
        self._refuse()

    __le__ = __gt__ = __ge__ = __lt__

    def _refuse(self) -> NoReturn:
        raise ValueError(f"cells are text. Write == '{self}', or make this one a number with | float.")


def guarded(values: Mapping[str, Any]) -> dict[str, Any]:
    """The same cells, made to refuse a use that takes them for numbers or truth values."""
    return {
        name: _NotANumber(value) if isinstance(value, str) and _NUMBER_OR_TRUTH.fullmatch(value) else value
        for name, value in values.items()
    }


def _not_empty(value: Any) -> Any:
    """An empty cell would leave a hole in the prompt, and the item would be scored all the same."""
    if value is None or (isinstance(value, str) and not value.strip()):
        raise ValueError("a value is empty. Fill in its cell, or put {% if %} around it.")
    if isinstance(value, list | dict):
        raise ValueError("a value is a list or an object. Pick a part of it, or use | join.")
    return value


def _require_small(*arguments: Any) -> None:
    """Such as the width that a text is to be padded to."""
    if any(isinstance(each, int) and each > limits.TEXT_LENGTH for each in arguments):
        raise ValueError(_TOO_LONG)


def _bounded(function: Callable[..., str], *arguments: Any, **options: Any) -> str:
    _require_small(*arguments[1:], *options.values())
    return function(*arguments, **options)


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**", "+"})

    def call(self, context: Context, function: Any, /, *arguments: Any, **options: Any) -> Any:
        _require_small(*arguments)
        return super().call(context, function, *arguments, **options)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        """Refuse a vast result before it is built."""
        for cell, other in [(left, right), (right, left)]:
            if isinstance(cell, _NotANumber) and isinstance(other, _NotANumber | int | float):
                cell._refuse()
        if operator == "+":
            return left + right
        sizes = [abs(each) if isinstance(each, int | float) else len(each) for each in (left, right)]
        repeats = not all(isinstance(each, int | float) for each in (left, right))
        if max(sizes) > 100 if operator == "**" else repeats and sizes[0] * sizes[1] > limits.TEXT_LENGTH:
            raise ValueError(_TOO_LONG)
        return super().call_binop(context, operator, left, right)


_ENVIRONMENT = _Sandbox(undefined=StrictUndefined, finalize=_not_empty)
_ENVIRONMENT.filters["clause"] = clause
# Jinja's own turn whatever they cannot read, such as 6,5 or NA, into 0.
_ENVIRONMENT.filters |= {"float": float, "int": lambda value: int(float(value))}
_ENVIRONMENT.filters |= {name: partial(_bounded, _ENVIRONMENT.filters[name]) for name in ("center", "indent")}
del _ENVIRONMENT.filters["random"]
_ENVIRONMENT.globals.clear()  # They would stand in for a missing column called `range` or `dict`.


@cache
def _compile(template: str) -> Template:
    return _ENVIRONMENT.from_string(template)


def variables(template: str) -> set[str]:
    """The names that a template reads."""
    try:
        _compile(template)  # Finds an unknown filter.
        return meta.find_undeclared_variables(_ENVIRONMENT.parse(template))
    except TemplateSyntaxError as error:
        raise BenchError(f"The template {template!r} is not valid Jinja: {error.message}") from None
    except (RecursionError, SyntaxError):
        raise BenchError("The template is nested too deeply.") from None


def render_cell(template: str, values: Mapping[str, Any]) -> Any:
    """A value for other templates to read, as they read a cell."""
    return guarded({"": render(template, values)})[""]


def render(template: str, values: Mapping[str, Any]) -> str:
    if "{" not in template and "\n" not in template:
        return template
    try:
        compiled, text = _compile(template), ""
        for piece in compiled.root_render_func(compiled.new_context(values, shared=True)):  # type: ignore[arg-type]
            if len(text := text + piece) > limits.TEXT_LENGTH:
                raise ValueError(_TOO_LONG)
        return text
    except Exception as error:  # A template is the user's expression, and can fail in any way.
        raise BenchError(f"The template {template!r} failed: {first_line(error)}") from None
