"""Fill the marked blocks of docs/results.md and of the README, and draw the plots, from data/.

A block runs from `<!-- generated: NAME -->` to `<!-- end generated -->`. All else is kept.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import lafayette
from common import QUICK_DATA, ROOT, Options, Script, read_json, say, write_file
from results_plots import PLOTS, drawn, is_current
from results_tables import TABLES

PAGES = ("docs/results.md", "README.md")
BLOCK = re.compile(r"(<!-- generated: (\S+) -->).*?(<!-- end generated -->)", re.DOTALL)


def content(name: str, page: str, data: Path) -> str:
    if name not in TABLES and name not in PLOTS:
        raise lafayette.InputError(f"{page}: there is no block {name!r}")
    source = data / (TABLES[name].source if name in TABLES else PLOTS[name].source)
    if not source.exists():
        return f"Not measured: there is no `data/{source.relative_to(data).as_posix()}`."
    if name in TABLES:
        return TABLES[name].write(read_json(source))
    link = Path(os.path.relpath(_image(name), Path(page).parent)).as_posix()
    return f"![{PLOTS[name].title}]({link})"


def filled(page: str, data: Path) -> str:
    def fill(block: re.Match[str]) -> str:
        return f"{block[1]}\n\n{content(block[2], page, data)}\n\n{block[3]}"

    return BLOCK.sub(fill, (ROOT / page).read_text(encoding="utf-8"))


def stale_pages(data: Path, out: Path) -> Iterator[str]:
    for page in PAGES:
        path = out / page
        if not path.exists() or path.read_text(encoding="utf-8") != filled(page, data):
            yield page


def stale_plots(data: Path, out: Path) -> Iterator[str]:
    for name, plot in PLOTS.items():
        if (data / plot.source).exists() and not is_current(plot, data, out / _image(name)):
            yield name


def _image(name: str) -> Path:
    return Path("docs/images", f"{name}.png")


def main(options: Options) -> None:
    data, out = options.data, options.out
    trials = [path for path in data.rglob("*.json") if read_json(path).get("quick")]
    if trials and out.resolve() == ROOT:
        raise lafayette.InputError(f"{trials[0]} is from --quick, and is no result to publish")
    shown = {block[2] for block in BLOCK.finditer(filled(PAGES[0], data))}
    if missing := sorted({*TABLES, *PLOTS} - shown):
        raise lafayette.InputError(f"{PAGES[0]} has no block for {', '.join(missing)}")
    if options.check:
        if stale := [*stale_pages(data, out), *stale_plots(data, out)]:
            sys.exit(f"Out of step with the data: {', '.join(stale)}. Run experiments/results.py")
        return
    for page in stale_pages(data, out):
        write_file(out / page, filled(page, data).encode())
        say(f"Wrote {out / page}")
    for name in stale_plots(data, out):
        write_file(out / _image(name), drawn(PLOTS[name], data))
        say(f"Wrote {out / _image(name)}")


if __name__ == "__main__":
    script = Script(__doc__)
    script.folder("--data", "data", QUICK_DATA, "the results of the experiments")
    script.folder("--out", ".", "runs/quick", "where README.md and docs/ are written")
    script.add_argument("--check", action="store_true", help="write nothing; fail if stale")
    script.run(main)
