"""Checks bundles, each the proofs of a whole run, and prints the win rates that they prove.

    python audit.py FILE... [--seeds A..B] [--part K/N] [--json]

It needs only checker.py beside it and the standard library. It deals each seed itself, and has the
checker test each proof against that deal under the rules of the header. The exit status is 0 if
every deal is there, once, with the proof of the verdict that it claims, 1 if not, and 2 if a file
cannot be read. docs/audit.md has the format.
"""

import argparse
import gzip
import json
import math
import random
import re
import signal
import sys
import zlib
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path
from statistics import NormalDist
from typing import Any

if __package__:
    from . import checker
elif Path(__file__).resolve().with_name("checker.py").is_file():
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    import checker  # type: ignore[import-not-found, no-redef]
else:
    print("audit.py needs checker.py in the same folder: copy it there.", file=sys.stderr)
    sys.exit(2)

FORMAT = 1
VERDICTS = ("winnable", "unwinnable", "unknown")
PER_DEAL = "per deal"  # The rule `meet`, where each deal's line states its own heights.

require = checker.require


def shuffled(seed: int) -> list[str]:
    """Return the deck of PySolFC's game with this number, in the order of dealing."""
    if seed < 32000:
        cards, state = [rank + suit for rank in checker.RANKS for suit in "CDHS"], seed
        for i in range(51, 0, -1):
            state = (214013 * state + 2531011) % 2**31
            j = (state >> 16) % (i + 1)
            cards[i], cards[j] = cards[j], cards[i]
    else:
        cards = [rank + suit for suit in "CSHD" for rank in checker.RANKS]
        uniform = random.Random(seed).random
        for i in range(51, 0, -1):
            j = int(uniform() * (i + 1))
            cards[i], cards[j] = cards[j], cards[i]
    return cards[::-1]


def dealt(seed: int, rules: dict[str, Any]) -> dict[str, Any]:
    """Deal a seed: any cards that start at home, the reserve, a card a column, and the stock."""
    cards = shuffled(seed)
    aces, twos = ([rank + suit for suit in checker.SUITS] for rank in "A2")
    home = {"none": [], "first": cards[:1], "aces": aces, "twos": twos}[rules["start"]]
    cards = [card for card in cards if card not in home]
    reserve, stock = rules["reserve"], rules["reserve"] + rules["columns"]
    tableau = [[card] for card in cards[reserve:stock]]
    position = {"reserve": cards[:reserve], "tableau": tableau, "stock": cards[stock:][::-1]}
    if not home:
        return position
    up = {card[1]: 1 for card in home}
    return position | {"tableau": tableau[::-1], "base": home[0][0], "up": up}


def span(text: Any) -> range:
    """Return the numbers that ``A..B`` names, both ends included."""
    ends: Any = re.fullmatch(r"([0-9]{1,20})\.\.([0-9]{1,20})", checker.typed(text, str, "a range"))
    require(ends and 1 <= int(ends[1]) <= int(ends[2]), f"{text!r:.50} is not a range A..B")
    return range(int(ends[1]), int(ends[2]) + 1)


def read_header(line: bytes) -> tuple[dict[str, Any], str, list[range]]:
    """Return the rules, the field that names a deal (``seed`` or ``line``), and its ranges."""
    data = checker.typed(checker.parse(line), dict, "it")
    require(data.get("kind") == "bundle", "this is not a bundle of proofs")
    require(repr(data.get("format")) == repr(FORMAT), f"this audit reads format {FORMAT}")
    label = "line" if "lines" in data else "seed"
    names = ["kind", "format", "version", "rules", f"{label}s"]
    header = checker.fields(data, dict.fromkeys(names), "it")
    ranges = [span(text) for text in checker.typed(header[f"{label}s"], list, f"{label}s")]
    for low, high in pairwise(sorted(ranges, key=lambda each: each.start)):
        require(low.stop <= high.start, f"{label} {high.start} is there twice")
    return checked_rules(header["rules"]), label, ranges


def checked_rules(stated: Any) -> dict[str, Any]:
    """Return every rule by name. A policy's name is dropped, since no proof shows who chose."""
    rules = checker.every_rule(stated)
    has_policy = type(rules["meet"]) is str
    checker.read_rules(rules | {"meet": None} if has_policy else rules)
    game = "canfield-solvitaire" if rules["game"] == "canfield" else rules["game"]
    return rules | {"game": game, "meet": PER_DEAL if has_policy else rules["meet"]}


def check_deal(line: Any, label: str, number: int, rules: dict[str, Any]) -> str:
    """Return the verdict that one deal's parsed line proves, or raise `ValueError`."""
    proof = dict(checker.typed(line, dict, "its line"))
    found = proof.pop(label, None)
    require(found == str(number), f"it is missing: in its place stands {label} {found!s:.30}")
    if proof == {"verdict": "unknown"}:
        return "unknown"
    if rules["meet"] == PER_DEAL:
        meet = proof.pop("meet", None)
        heights = meet.values() if type(meet) is dict else [meet]
        require(None not in heights, "it does not say where each suit's foundations meet")
        rules = rules | {"meet": meet}
    position = dealt(number, rules) if label == "seed" else proof.pop("position", None)
    require("rules" not in checker.typed(position, dict, "its position"), "it has its own rules")
    require(not proof.keys() & {"format", "position"}, "it has a field that is not its to give")
    return checker.check({"format": 1, "position": position | {"rules": rules}, **proof})


def lines_of(path: str) -> Iterator[bytes]:
    """Yield a file's lines, gzipped or not. A line that is too long is cut, and so refused."""
    with Path(path).open("rb") as raw:
        file = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
        try:
            yield from iter(lambda: file.readline(checker.MAX_BYTES + 1), b"")
        except (EOFError, gzip.BadGzipFile, zlib.error) as fault:
            raise ValueError(f"the file is damaged: {fault}") from None


def audit(path: str, seeds: range | None = None, part: tuple[int, int] = (1, 1)) -> dict[str, Any]:
    """Return the counts that a bundle proves, or raise `ValueError` at the first faulty deal.

    Only the deals in `seeds` are checked, and with the `part` (K, N) each Nth from the Kth on.
    """
    lines, step, counts = lines_of(path), "the header", dict.fromkeys(VERDICTS, 0)
    checked: list[list[int]] = []  # The first and the last number of each range.
    try:
        rules, label, ranges = read_header(next(lines, b""))
        if seeds:
            absent = seeds.start
            for each in sorted(ranges, key=lambda each: each.start):
                absent = each.stop if absent in each else absent
            require(absent > seeds[-1], f"{label} {absent} was asked for, but is not in the bundle")
        for place, number in enumerate(chain.from_iterable(ranges)):
            step, line = f"{label} {number}", next(lines, b"")
            require(line, "it is missing: the file ends before it")
            if (not seeds or number in seeds) and place % part[1] == part[0] - 1:
                counts[check_deal(checker.parse(line), label, number, rules)] += 1
                follows = checked and checked[-1][1] == number - 1
                checked.append([checked.pop()[0] if follows else number, number])
        step, line = f"after {step}", next(lines, b"")
        require(not line, f"a line is one too many: {line[:40]!r}")
    except ValueError as fault:
        raise ValueError(f"{step}: {fault}") from None
    deals = sum(counts.values())
    require(deals, "no deal of the bundle is among those asked for")
    low, high = wilson(counts["winnable"], deals), 1 - wilson(counts["unwinnable"], deals)
    found = {"file": path, "deals": deals, **counts, "low": low, "high": high, "rules": rules}
    return found | {f"{label}s": [f"{first}..{last}" for first, last in checked]}


def wilson(hits: int, trials: int) -> float:
    """Return the low end of the 95 % Wilson interval for a share."""
    z = NormalDist().inv_cdf(0.975)
    spread = z * math.sqrt(hits * (trials - hits) / trials + z**2 / 4)
    return (hits + z**2 / 2 - spread) / (trials + z**2) if hits else 0.0


def in_words(found: dict[str, Any]) -> str:
    """Write the report. Its interval is rounded outward, and allows for undecided deals."""
    low, high = math.floor(found["low"] * 1e5) / 1e3, math.ceil(found["high"] * 1e5) / 1e3
    kind = "seeds" if "seeds" in found else "the positions that the bundle gives, from lines"
    ranges, rules = found.get("seeds") or found["lines"], found["rules"]
    more = f" and {len(ranges) - 5:,} more ranges" if len(ranges) > 5 else ""
    usual = checker.every_rule({"game": rules["game"]})
    changes = {name: value for name, value in rules.items() if value != usual[name]}
    lines = [
        "proved: of {deals:,} deals, {winnable:,} are winnable and {unwinnable:,} unwinnable; "
        "{unknown:,} are undecided".format(**found),
        f"Win rate: {low:.3f} to {high:.3f} % (95 % Wilson), for a player who knows every card",
        f"Deals:    {kind} {', '.join(ranges[:5])}{more}",
        f"Game:     {rules['game']}" + (f", changed by {json.dumps(changes)}" if changes else ""),
        f"Rules:    {json.dumps(rules)}",
        f"File:     {json.dumps(found['file'])}",
    ]
    if rules["meet"] == PER_DEAL:
        lines.append(
            "Each deal is proved at the meeting heights that its own line states. How they were "
            "chosen is not checked, so this is not the proved rate of any policy."
        )
    return "\n".join(lines)


def part(text: str) -> tuple[int, int]:
    """Return the two numbers of ``K/N``."""
    first, step = map(int, text.split("/"))
    require(1 <= first <= step, "there is no such part")
    return first, step


def main(arguments: list[str]) -> int:
    """Run the command, and return its exit status."""
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("files", metavar="FILE", nargs="+", help="a bundle, or a folder of them")
    parser.add_argument("--seeds", type=span, metavar="A..B", help="check only these deals")
    parser.add_argument(
        "--part", type=part, default=(1, 1), metavar="K/N", help="check each Nth deal from the Kth"
    )
    parser.add_argument("--json", action="store_true", help="print JSON: a list, if of several")
    options, results = parser.parse_args(arguments), []
    for name in options.files:
        for path in sorted(map(str, Path(name).glob("*.jsonl.gz"))) or [name]:
            try:
                results.append(audit(path, options.seeds, options.part))
            except (OSError, ValueError, MemoryError) as fault:
                print(f"refused: {path}: {str(fault) or 'the memory is full'}", file=sys.stderr)
                return 1 if isinstance(fault, ValueError) else 2
    is_one = [found["file"] for found in results] == options.files[:1]
    if options.json:
        print(json.dumps(results[0] if is_one else results))
    else:
        print("\n\n".join(map(in_words, results)))
    return 0


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C then ends it without a traceback.
    sys.exit(main(sys.argv[1:]))
