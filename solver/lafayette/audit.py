"""Checks a bundle, the proofs of a whole run, and prints the win rate that they prove.

    python audit.py FILE [--seeds A..B] [--part K/N] [--json]

It needs only checker.py beside it and the standard library. It deals each seed itself, and has the
checker hold each proof against that deal under the rules of the header. The exit status is 0 if
every deal is there, once, with the proof of the verdict that it claims, and 1 if not.
docs/certificates.md has the format.
"""

import argparse
import gzip
import json
import math
import random
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain, pairwise
from pathlib import Path
from statistics import NormalDist
from typing import Any

if __package__:
    from . import checker
else:
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    import checker  # type: ignore[import-not-found, no-redef]

FORMAT = 1
VERDICTS = ("winnable", "unwinnable", "unknown")
ALL_SEEDS = range(1, 10**20)

require = checker.require


def shuffled(seed: int) -> list[str]:
    """The deck of PySolFC's game with this number, in the order of dealing."""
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
    """The opening position of a seed: the reserve, a card a column, and the rest to the stock."""
    cards, position = shuffled(seed), dict[str, Any]()
    if is_canfield := rules["start"] == "first":
        rank, suit = tuple(cards.pop(0))
        position = {"base": rank, "up": {suit: 1}}
    reserve, stock = rules["reserve"], rules["reserve"] + rules["columns"]
    tableau = [[card] for card in cards[reserve:stock]][:: -1 if is_canfield else 1]
    return position | {"reserve": cards[:reserve], "tableau": tableau, "stock": cards[stock:][::-1]}


def span(text: Any) -> range:
    """The numbers that ``A..B`` names, both ends included."""
    ends: Any = re.fullmatch(r"([0-9]{1,20})\.\.([0-9]{1,20})", checker.typed(text, str, "a range"))
    require(ends and 1 <= int(ends[1]) <= int(ends[2]), f"{text!r:.50} is not a range A..B")
    return range(int(ends[1]), int(ends[2]) + 1)


def read_header(line: bytes) -> tuple[dict[str, Any], str, list[str]]:
    """The rules, what the deals are named by, which is ``seed`` or ``line``, and their ranges."""
    data = checker.typed(checker.parse(line), dict, "it")
    require(data.get("kind") == "bundle", "this is not a bundle of proofs")
    require(repr(data.get("format")) == repr(FORMAT), f"this audit reads format {FORMAT}")
    label = "line" if "lines" in data else "seed"
    names = ["kind", "format", "version", "rules", f"{label}s"]
    header = checker.fields(data, dict.fromkeys(names), "it")
    ranges = checker.typed(header[f"{label}s"], list, f"{label}s")
    for low, high in pairwise(sorted(map(span, ranges), key=lambda each: each.start)):
        require(low.stop <= high.start, f"{label} {high.start} is there twice")
    stated = checker.typed(header["rules"], dict, "rules")
    rules = checker.every_rule(stated)
    plain = rules | {"meet": None} if has_policy(rules) else rules
    checker.read_rules(plain)
    return rules, label, ranges


def has_policy(rules: dict[str, Any]) -> bool:
    """Whether a policy chose where each deal's foundations meet. Each line then says where."""
    return type(rules.get("meet")) is str


def proved(line: bytes, label: str, number: int, rules: dict[str, Any]) -> str:
    """The verdict of the line that stands for this deal. Raises `ValueError` if it is unproved."""
    proof = checker.typed(checker.parse(line), dict, "its line")
    found = proof.pop(label, None)
    require(found == str(number), f"it is missing: in its place stands {label} {found!s:.30}")
    if proof == {"verdict": "unknown"}:
        return "unknown"
    if has_policy(rules):
        require(proof.get("meet") is not None, "it does not say where its foundations meet")
        rules = rules | {"meet": proof.pop("meet")}
    position = dealt(number, rules) if label == "seed" else proof.pop("position", None)
    require("rules" not in checker.typed(position, dict, "its position"), "it has its own rules")
    require(not proof.keys() & {"format", "position"}, "it has a field that is not its to give")
    return checker.check({"format": 1, "position": position | {"rules": rules}, **proof})


def lines_of(path: str) -> Iterator[bytes]:
    """The lines of a file, gzipped or not. One that is too long comes cut, and is refused."""
    with Path(path).open("rb") as raw:
        file = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
        try:
            yield from iter(lambda: file.readline(checker.MAX_BYTES + 1), b"")
        except (EOFError, gzip.BadGzipFile, zlib.error) as fault:
            raise ValueError(f"the file is damaged: {fault}") from None


def audit(path: str, seeds: range = ALL_SEEDS, part: tuple[int, int] = (1, 1)) -> dict[str, Any]:
    """The counts that a bundle proves. Raises `ValueError`, which names the first faulty deal.

    Only the deals among `seeds` are checked, and with the `part` (K, N) each Nth from the Kth on.
    """
    lines, step, counts = lines_of(path), "the header", dict.fromkeys(VERDICTS, 0)
    try:
        rules, label, ranges = read_header(next(lines, b""))
        for place, number in enumerate(chain.from_iterable(map(span, ranges))):
            step = f"{label} {number}"
            require(line := next(lines, b""), "it is missing: the file ends before it")
            if number in seeds and place % part[1] == part[0] - 1:
                counts[proved(line, label, number, rules)] += 1
        step = f"after {step}"
        require(not (line := next(lines, b"")), f"a line is one too many: {line[:40]!r}")
    except ValueError as fault:
        raise ValueError(f"{step}: {fault}") from None
    require(deals := sum(counts.values()), "no deal of the bundle is among those asked for")
    low, high = wilson(counts["winnable"], deals), 1 - wilson(counts["unwinnable"], deals)
    return {"deals": deals, **counts, "low": low, "high": high, "rules": rules, f"{label}s": ranges}


def wilson(hits: int, trials: int) -> float:
    """The low end of the 95 % Wilson interval for a share."""
    z = NormalDist().inv_cdf(0.975)
    spread = z * math.sqrt(hits * (trials - hits) / trials + z**2 / 4)
    return (hits + z**2 / 2 - spread) / (trials + z**2) if hits else 0.0


def in_words(found: dict[str, Any], is_slice: bool) -> Iterator[str]:
    """The report. The interval is rounded outward, and allows undecided deals either verdict."""
    yield (
        "proved: of {deals:,} deals, {winnable:,} are winnable and {unwinnable:,} unwinnable; "
        "{unknown:,} are undecided".format(**found)
    )
    low, high = math.floor(found["low"] * 1e5) / 1e3, math.ceil(found["high"] * 1e5) / 1e3
    yield f"Win rate: {low:.3f} to {high:.3f} % (95 % Wilson), for a player who knows every card"
    kind = "seeds" if "seeds" in found else "the positions that the bundle gives, from lines"
    ranges = found.get("seeds") or found["lines"]
    more = f" and {len(ranges) - 5:,} more ranges" * (len(ranges) > 5)
    yield f"Deals:    {'a slice of ' * is_slice}{kind} {', '.join(ranges[:5])}{more}"
    yield f"Rules:    {json.dumps(found['rules'])}"
    if has_policy(found["rules"]):
        yield "Each deal's heights are the bundle's: that the policy gives them is not checked."


def part(text: str) -> tuple[int, int]:
    first, step = map(int, text.split("/"))
    require(1 <= first <= step, "there is no such part")
    return first, step


def remembering(count: Callable[..., int]) -> Callable[..., int]:
    """The checker's `unlisted_columns` with a memory, which halves the time for a loss.

    That function looks only at the cards of its chain, so the others are left out of the key.
    """
    known = lru_cache(maxsize=2**16)(count)
    return lambda chain, cards, free, bottoms, bare, heads: known(
        chain, cards & chain, free & chain, bottoms & chain, bare & chain, heads
    )


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("file", metavar="FILE", help="as `lafayette export --certificates` writes")
    parser.add_argument("--seeds", type=span, default=ALL_SEEDS, metavar="A..B", help="only these")
    parser.add_argument(
        "--part", type=part, default=(1, 1), metavar="K/N", help="each Nth, from the Kth"
    )
    parser.add_argument("--json", action="store_true", help="print the counts as JSON")
    asked = parser.parse_args(arguments)
    try:
        found = audit(asked.file, asked.seeds, asked.part)
    except (OSError, ValueError) as fault:
        print(f"refused: {fault}", file=sys.stderr)
        return 2 if isinstance(fault, OSError) else 1
    is_slice = (asked.seeds, asked.part[1]) != (ALL_SEEDS, 1)
    print(json.dumps(found) if asked.json else "\n".join(in_words(found, is_slice)))
    return 0


if __name__ == "__main__":
    checker.unlisted_columns = remembering(checker.unlisted_columns)
    sys.exit(main(sys.argv[1:]))
