"""Fill the marked blocks of the manual and the README, and draw the plots, from data/.

A block runs from `<!-- generated: NAME -->` to `<!-- end generated -->`. All else is kept.
"""

import os
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import lafayette
from common import QUICK_DATA, ROOT, Options, Record, Script, digest, read_json, say, write_file
from results_blocks import BLOCKS

PAGES = ("docs/results.md", "README.md", "docs/tips.md", "docs/analysis.md")
BLOCK = re.compile(r"(<!-- generated: (\S+) -->).*?(<!-- end generated -->)", re.DOTALL)


def made(name: str, data: Path) -> tuple[str | lafayette.Plot, str]:
    """Return a block's text or plot, with the release that made it, and a digest of its data."""
    source = data / BLOCKS[name].source
    if not source.exists():
        return f"Not measured: there is no `data/{BLOCKS[name].source}`.", ""
    record = read_json(source)
    content = BLOCKS[name].write(record | {"folder": source.parent})
    if isinstance(content, lafayette.Plot):
        content = replace(content, caption=f"{content.caption} {_release(record)}".strip())
        return content, digest([content.title, content.caption, record])
    content = re.sub(r"(?<=[ (])-(?=\d)", "−", content)
    if re.search(r"^\|", content, re.MULTILINE):
        content = content.rstrip() + ("\n\n" if content.endswith("|") else " ") + _release(record)
    return content, ""


def _release(record: Record) -> str:
    versions = record.get("versions") or [record["version"]]
    return f"Release {' and '.join(versions)}."


def filled(page: str, data: Path) -> str:
    def fill(block: re.Match[str]) -> str:
        if block[2] not in BLOCKS:
            raise lafayette.InputError(f"{page}: there is no block {block[2]!r}")
        content, _ = made(block[2], data)
        if isinstance(content, lafayette.Plot):
            link = Path(os.path.relpath(_image(block[2]), Path(page).parent)).as_posix()
            content = f"![{content.title}]({link})"
        return f"{block[1]}\n\n{content}\n\n{block[3]}"

    return BLOCK.sub(fill, _read(ROOT / page))


def stale(data: Path, out: Path) -> Iterator[tuple[Path, str | lafayette.Plot, str]]:
    """Yield each file that is out of step with the data, with its content and its last line.

    A drawing differs between releases of matplotlib, so it ends in a digest of its data.
    """
    for page in PAGES:
        if (text := filled(page, data)) != _read(out / page):
            yield Path(page), text, ""
    for name in BLOCKS:
        plot, stamp = made(name, data)
        ending = f"<!-- data {stamp} -->\n"
        if stamp and not _read(out / _image(name)).endswith(ending):
            yield _image(name), plot, ending


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8") if path.exists() else ""


def _image(name: str) -> Path:
    return Path("docs/images", f"{name}.svg")


def main(options: Options) -> None:
    data, out = options.data, options.out
    trials = [path for path in data.rglob("*.json") if read_json(path).get("quick")]
    if trials and out.resolve() == ROOT:
        raise lafayette.InputError(f"{trials[0]} is from --quick, and is no result to publish")
    shown = {block[2] for page in PAGES for block in BLOCK.finditer(_read(ROOT / page))}
    if missing := sorted(BLOCKS.keys() - shown):
        raise lafayette.InputError(f"no page has a block for {', '.join(missing)}")
    found = list(stale(data, out))
    if options.check and found:
        names = ", ".join(path.as_posix() for path, _, _ in found)
        sys.exit(f"Out of step with the data: {names}. Run experiments/results.py")
    for path, content, ending in found:
        drawn = content.drawn("svg") if isinstance(content, lafayette.Plot) else content.encode()
        write_file(out / path, drawn + ending.encode())
        say(f"Wrote {out / path}")


if __name__ == "__main__":
    script = Script(__doc__)
    script.folder("--data", "data", QUICK_DATA, "the results of the experiments")
    script.folder("--out", ".", "runs/quick", "where README.md and docs/ are written")
    script.add_argument("--check", action="store_true", help="write nothing; fail if stale")
    script.run(main)
