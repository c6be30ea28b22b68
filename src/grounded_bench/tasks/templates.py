"""Jinja templates: sandboxed, strict about undefined names, bounded, and the same on every run."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from jinja2 import Template, TemplateSyntaxError, Undefined, meta, nodes
from jinja2.runtime import Context

from grounded_bench.errors import BenchError, first_line
from grounded_bench.tasks import allowance
from grounded_bench.tasks.jinja import steps
from grounded_bench.tasks.jinja.cells import guard, guarded
from grounded_bench.tasks.jinja.comparisons import LabelReader
from grounded_bench.tasks.jinja.sandbox import ENVIRONMENT, clause
from grounded_bench.tasks.jinja.spacing import settled
from grounded_bench.utils import limits
from grounded_bench.utils.text import nfc

__all__ = ["clause", "guarded", "render", "render_cell", "syntax_in", "value_of", "variables"]

_VALUE = "_value"


class _Compiled(NamedTuple):
    template: Template
    variables: frozenset[str]
    syntax: int
    plain: bool
    """Whether it only prints cells, as most do. The length of its result is then all the bound it needs."""


@cache
def _compile(template: str, as_value: bool = False) -> _Compiled:
    try:
        if len(template) > limits.TEXT_LENGTH:
            raise BenchError(f"The template is over the limit of {limits.TEXT_LENGTH:,} characters.")
        tree = _assignment(template) if as_value else ENVIRONMENT.parse(template)
        syntax, plain = steps.syntax_in(tree), all(map(_is_plain, tree.find_all(nodes.Node)))
        # The search for names folds the constants of the tree that it is given.
        names = frozenset(meta.find_undeclared_variables(tree if plain else ENVIRONMENT.parse(template)))
        if not plain:
            steps.StepCounter().visit(LabelReader(tree).visit(tree))
            tree.set_lineno(1).set_environment(ENVIRONMENT)
        return _Compiled(ENVIRONMENT.from_string(tree), names, syntax, plain)
    except TemplateSyntaxError as error:
        raise BenchError(f"The template {template!r} is not valid Jinja: {error.message}") from None
    except (RecursionError, SyntaxError, MemoryError):  # The last is how Python's parser says so.
        raise BenchError("The template is nested too deeply.") from None
    except ValueError as error:
        raise BenchError(f"The template is not valid Jinja: {first_line(error)}") from None


def _assignment(template: str) -> nodes.Template:
    """A template that is one expression, rewritten to keep its value and print nothing."""
    match ENVIRONMENT.parse(template.strip()).body:
        case [nodes.Output(nodes=[expression])] if not isinstance(expression, nodes.TemplateData):
            return nodes.Template([nodes.Assign(nodes.Name(_VALUE, "store"), expression)])
    raise BenchError(f"{template!r} must be one expression between {{{{ and }}}}, with nothing around it.")


def _is_plain(node: nodes.Node) -> bool:
    if isinstance(node, nodes.Filter):
        return node.name == "clause"
    return isinstance(node, nodes.Output | nodes.TemplateData | nodes.Name)


def variables(template: str) -> set[str]:
    """The names that a template reads."""
    return set(_compile(template).variables)


def syntax_in(template: str) -> int:
    """The steps that a template takes if nothing in it is repeated."""
    return _compile(template).syntax


def render(template: str, values: Mapping[str, Any]) -> str:
    return template if "{" not in template else str(_rendered(template, values))


def render_cell(template: str, values: Mapping[str, Any]) -> Any:
    """A value for other templates to read, as they read a cell."""
    return guard(template if "{" not in template else _rendered(template, values))


def render_field(template: str, values: Mapping[str, Any]) -> Any:
    """The same, except that a template of one expression may give a list."""
    try:
        return render_cell(template, values)
    except BenchError:
        with suppress(BenchError):
            if isinstance(value := value_of(template, values), list):
                allowance.charge(repr(value), steps=0)
                return value
        raise


def require_expression(template: str) -> None:
    _compile(template, True)


def value_of(template: str, values: Mapping[str, Any]) -> Any:
    """What a template of one expression stands for, such as a list or a truth value."""
    return _run(template, _compile(template, True), values)[1][_VALUE]


def _rendered(template: str, values: Mapping[str, Any]) -> str:
    return _run(template, _compile(template), values)[0]


def _run(template: str, code: _Compiled, values: Mapping[str, Any]) -> tuple[str, Mapping[str, Any]]:
    """The text that it prints, and the variables that it sets."""
    compiled, _, taken, plain = code
    context = Context(ENVIRONMENT, values, None, compiled.blocks)  # type: ignore[arg-type]
    counting = None if plain else steps.TAKEN.set([taken])
    try:
        text = ""
        for piece in compiled.root_render_func(context):
            if len(text := text + piece) > limits.TEXT_LENGTH:
                raise ValueError(steps.TOO_LONG)
        if isinstance(value := context.vars.get(_VALUE), Undefined):
            value._fail_with_undefined_error()
    except Exception as error:  # A template is the user's expression, and can fail in any way.
        shown = template if len(template) <= 200 else f"{template[:200]}..."
        raise BenchError(f"The template {shown!r} failed: {first_line(error)}") from None
    finally:
        if counting:
            [taken] = steps.TAKEN.get()
            steps.TAKEN.reset(counting)
    if not text.isascii():
        text = nfc(settled(text))
    if taken > allowance.FREE or len(text) > allowance.FREE // 4:
        allowance.charge(text, taken)
    return text, context.vars


def render_filled(
    template: str, values: Mapping[str, Any], how: Callable[[str, Mapping[str, Any]], str] = render
) -> str:
    """For a template whose text may not be empty."""
    text = how(template, values)
    if not text.strip():
        raise BenchError(f"{template!r} comes out empty.")
    return text
