"""Text that is valid YAML and valid Jinja, and still not what its writer sees on the page."""

import re
from collections.abc import Iterator

import yaml

_COMMENT = re.compile(r"([ \t]*)#([^\n]*)|[ \t]*\n([ \t]+)#[^\s#]")
_TAG = re.compile(r"{{.*?(}}|\Z)|{%\s*raw\s*%}.*?(endraw|\Z)|{%.*?(%}|\Z)", re.DOTALL)
_ESCAPE = re.compile(r"\\n(?!(e|eq|eg|u|ot|otin|abla|ewline)\b)|\\t(?![a-z])")
"""Less the commands of LaTeX that start alike."""
_CONTROL = re.compile(r"[\x00\x07\x08\x0b\x0c\x1b]")


def typos(node: yaml.Node, source: str, indent: int = 0) -> Iterator[tuple[yaml.Node, str]]:
    """Each text under a node that would be misread, and how to write it."""
    seen, waiting = set(), [(node, indent)]
    while waiting:
        node, indent = waiting.pop()
        if id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, yaml.MappingNode):
            waiting += [(value, key.start_mark.column) for key, value in reversed(node.value)]
        elif isinstance(node, yaml.SequenceNode):
            waiting += [(value, value.start_mark.column) for value in reversed(node.value)]
        elif isinstance(node, yaml.ScalarNode) and (fault := _fault(node, source, indent)):
            yield node, fault


def _fault(node: yaml.ScalarNode, source: str, indent: int) -> str | None:
    text, prose = node.value, _TAG.sub(" ", node.value)
    if not node.tag.endswith(":str") or (source.startswith("! ", node.start_mark.index)):
        return "YAML drops a first word that starts with !. Put quotes around the text"
    if not node.style and _is_cut(node, source, indent):
        return "YAML takes # and what follows for a comment. Put quotes around the text"
    if not node.style and re.fullmatch(r"[“„\u2018][^“”]*[“”\u2019]", text):
        return "curly quotes do not enclose text in YAML, and would reach the model. Use straight ones"
    if node.style in (None, "'") and (escape := _ESCAPE.search(prose)):
        return (
            f"{escape[0]} is a backslash and a letter here. Use double quotes around the text, "
            "or a block (|) if the backslash is meant"
        )
    if node.style == '"' and (control := _CONTROL.search(text)):
        return (
            f"in double quotes, a backslash has made the control code {control[0]!r}. Write two backslashes"
        )
    if re.search(r"{#[^\s+-]", prose):
        return (
            "Jinja drops all from {# to #}. Write {{ '{#' }} for the text, or {# with a space for a comment"
        )
    return None


def _is_cut(node: yaml.ScalarNode, source: str, indent: int) -> bool:
    """Whether what follows unquoted text may be more of it. A comment stands apart:  # like this."""
    if not (comment := _COMMENT.match(source, node.end_mark.index)):
        return False
    gap, rest, below = comment.groups()
    if below:
        return len(below) > indent
    return bool(re.match(r"[^\s#]", rest)) or (len(gap) < 2 and " " in node.value)
