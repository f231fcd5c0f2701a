"""Reading a list of seeds, as `find` and `export` print it, or a person or spreadsheet saves it."""

import csv
import json
import re
from collections.abc import Iterable, Sequence

from lafayette._errors import InputError, located, quoted
from lafayette._formats.files import stream_lines
from lafayette._game.deals import parse_seed, parse_seed_range

_MOST_LISTED = 10**7  # In one range within a list, which is held in memory.
# A comment, but neither a seed as PySolFC shows it nor a spreadsheet's error.
_COMMENT = re.compile(r"(^|\s)(#(?!(ms)?\d+([\s,;]|$)|N/A|[\w/]+[!?])|//).*", re.I)
# A line of rules or of empty cells, or what `find` says on standard error.
_NOISE = re.compile(r"[-=+|:,;\"'\s]*|(Found \d|Warning:|```|sep=).*")
_LEAD_IN = re.compile(r"^([-*•>]\s+|\d{1,4}[.)]\s+|(seed|deal|game)s?\s*[:=]?\s*(?=[#\d\[]))", re.I)
_WORD_FIRST = re.compile(r"\W*(?!ms\d)[^\W\d]{2}", re.I)
_SEED_WITHIN = re.compile(r"(?<![\d.])\d{5,}(?!\d|\.\.)|[a-z]:\s*\d+([,; ]|$)", re.I)
_GROUPED = re.compile(r"[1-9]\d{0,2}([ ,.'’]\d{3})+")
_SEED_HEADINGS = ("seed", "seeds", "deal", "game number")


def listed_seeds(file: str) -> list[int]:
    """The seeds in a file, in order. What could be read in two ways is refused."""
    lines = [(n, _COMMENT.sub("", line).strip()) for n, line in stream_lines(file)]
    lines = [(number, line) for number, line in lines if not _NOISE.fullmatch(line)]
    while lines and not _heading(lines[0][1]) and _is_title(lines[0][1]):
        del lines[0]
    if lines and lines[0][1].startswith("{"):
        rows = _json_rows(lines)
    elif lines and (heading := _heading(lines[0][1])):
        rows = _column(lines, *heading)
    else:
        rows = _plain_rows(lines)
    seeds: list[int] = []
    for number, words in rows:
        with located(f"line {number}"):
            for word in words:
                seeds += _seeds_in(word)
    return seeds


def _is_title(line: str) -> bool:
    if _cells(line, ",")[0].lower() == "line":
        raise InputError("it lists lines of a file of positions, and not seeds")
    has_seeds = line.startswith("{") or _LEAD_IN.match(line) or _SEED_WITHIN.search(line)
    return bool(_WORD_FIRST.match(line)) and not has_seeds


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]


def _heading(line: str) -> tuple[str, int] | None:
    """The delimiter and the column of the seeds, if the line heads a table of several columns."""
    for delimiter in ",;\t|":
        names = [name.lower() for name in _cells(line, delimiter)]
        for heading in _SEED_HEADINGS if len(names) > 1 else ():
            if heading in names:
                return delimiter, names.index(heading)
    return None


_Rows = Iterable[tuple[int, Sequence[object]]]


def _column(lines: list[tuple[int, str]], delimiter: str, column: int) -> _Rows:
    width = len(_cells(lines[0][1], delimiter))
    for number, line in lines[1:]:
        if line != lines[0][1]:  # Two files may have been joined.
            cells = _cells(line, delimiter)
            if len(cells) <= column or any(cells[width:]):
                raise InputError(f"line {number} does not have the {width} columns of the heading")
            yield number, [cells[column]]


def _json_rows(lines: list[tuple[int, str]]) -> _Rows:
    """The output of ``find --json``, or JSON Lines with a seed in each."""
    is_one_value = not lines[0][1].endswith("}")
    whole = [(lines[0][0], " ".join(line for _, line in lines))]
    for number, text in whole if is_one_value else lines:
        try:
            data = json.loads(text)
            yield number, list(data["seeds"]) if "seed" not in data else [data["seed"]]
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(f'line {number} is not JSON with a "seed" or "seeds"') from None


def _plain_rows(lines: list[tuple[int, str]]) -> _Rows:
    rows = []
    for number, line in lines:
        line = _LEAD_IN.sub("", line).strip("[](),;| \t")
        if _GROUPED.fullmatch(bare := line.strip("\"'")):
            if bare == line and not re.search(r"\D0", line):
                raise InputError(
                    f"line {number}: {quoted(line)} may be one seed or several. "
                    f"Write one seed a line, in digits alone"
                )
            line = re.sub(r"\D", "", line)
        elif re.search(r"(?<![\d.])\d{1,3}[ ,]0\d\d(?!\d)", line):
            raise InputError(f"line {number}: write the seeds in digits alone, such as 32000")
        rows.append((number, [word.strip("\"'") for word in re.findall(r"[^\s,;|]+", line)]))
    widths = {len(words) for _, words in rows if words}
    if len(rows) > 1 and len(widths) == 1 and max(widths) > 1:
        if all(word[:1].isalpha() for _, words in rows for word in words[1:]):
            return [(number, words[:1]) for number, words in rows]
        raise InputError(
            f"line {rows[0][0]} begins a table without a heading. "
            f"Head the column of the seeds with seed, or write one seed a line"
        )
    return rows


def _seeds_in(word: object) -> Sequence[int]:
    if not isinstance(word, str):
        return [parse_seed(word)]
    if re.fullmatch(r"\d[\d.,]*e\+?\d+", word, re.I):
        raise InputError(
            f"{quoted(word)} is a seed that a spreadsheet has rounded: keep it as text"
        )
    if ".." not in word:
        return [parse_seed(re.sub(r"^'|\.00?$", "", word))]
    if (seeds := parse_seed_range(word))[_MOST_LISTED:]:
        raise InputError(f"{word} is too long for a list: give it as --seeds")
    return seeds
