"""Builds the manual with Sphinx: python docs/build.py OUTPUT_FOLDER

The Markdown is written to be read in the repository, where it lies in several folders. This script copies it
into one, points its links at the copies, and adds the navigation. A broken link or anchor fails the build,
and so does a page that the README's table of the documentation leaves out.
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path

from sphinx.cmd.build import build_main

DOCS = Path(__file__).resolve().parent
# Code comes first, so that what looks like a link inside it is passed over.
CODE_OR_LINK = re.compile(
    r"(?P<ticks>`+).+?(?P=ticks)|\]\((?P<path>[^)#:\s]+)(?P<anchor>#[^)\s]*)?\)", re.DOTALL
)


def cards(root: Path) -> dict[Path, str]:
    files = [*root.glob("tasks/*/*/README.md"), *root.glob("plugins/*/*/README.md")]
    return {file: f"task-{file.parent.name}.md" for file in files}


def pages(root: Path) -> dict[Path, str]:
    """Each page of the repository, with its name in the manual."""
    return {
        root / "README.md": "overview.md",
        root / "CONTRIBUTING.md": "contributing.md",
        root / "CHANGELOG.md": "changelog.md",
        **{file: file.name for file in root.glob("docs/*.md")},
        **cards(root),
    }


def copy_page(page: Path, names: dict[Path, str], root: Path, source: Path) -> None:
    """Copy a page to `source`, with the pictures and other files that it links to."""

    def relink(match: re.Match[str]) -> str:
        if not match["path"]:
            return match[0]
        target = (page.parent / match["path"]).resolve()
        if not (target.is_file() and target.is_relative_to(root)):
            raise SystemExit(f"{page.relative_to(root)} links to {match['path']}, which is no file of ours.")
        if target in names:
            return f"]({names[target]}{match['anchor'] or ''})"
        copy = source / "files" / target.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(target, copy)
        return f"]({copy.relative_to(source).as_posix()})"

    text = CODE_OR_LINK.sub(relink, page.read_text(encoding="utf-8"))
    (source / names[page]).write_text(text, encoding="utf-8")


def add_to_navigation(page: Path, entries: list[str], caption: str = "") -> None:
    options = [":hidden:", *([f":caption: {caption}"] if caption else [])]
    with page.open("a", encoding="utf-8") as file:
        file.write("\n".join(["", "```{toctree}", *options, "", *entries, "```", ""]))


def write_navigation(root: Path, source: Path) -> None:
    """Each row of the README's table under "Documentation" becomes a part of the sidebar."""
    readme = source / "overview.md"
    table = readme.read_text(encoding="utf-8").partition("\n## Documentation\n")[2]
    for number, (part, cell) in enumerate(re.findall(r"^\| (.+?) \| (\[.+) \|$", table, re.MULTILINE)):
        links = re.findall(r"\[(.+?)\]\((\S+?)\.md\)", cell)
        entries = [f"{title} <{'self' if name == 'index' else name}>" for title, name in links]
        if number == 0:
            entries.append("Overview and task cards <overview>")
        add_to_navigation(source / "index.md", entries, part)
    add_to_navigation(readme, sorted(cards(root).values()))


def build(root: Path, output: Path) -> int:
    with tempfile.TemporaryDirectory() as folder:
        source, names = Path(folder, "source"), pages(root)
        source.mkdir()
        for page in names:
            copy_page(page, names, root, source)
        write_navigation(root, source)
        options = ["--quiet", "--fail-on-warning", "--conf-dir", DOCS, "--doctree-dir", Path(folder, "trees")]
        return build_main([str(word) for word in (*options, source, output)])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(build(DOCS.parent, Path(sys.argv[1])))
