"""Reads a list of seeds. What the grammar does not cover is refused at its line.

file    = title* (json | table | list)
json    = lists of seeds, or objects with "seed" or "seeds"
table   = a heading with the column `seed`, and then rows, as the `csv` module reads them
list    = seeds and ranges A..B, separated by lines, commas, semicolons or spaces
title   = a line of words, which may have numbers in it only above a table's heading
comment = from ``//``, or a ``#`` that does not begin a seed, to the end of the line
"""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from lafayette._errors import InputError, located, quoted
from lafayette._formats.files import stream_lines
from lafayette._game.deals import parse_seed, parse_seed_range

MAX_LISTED = 10**7  # A list is held in memory.

_MAX_LINE = 2**28  # Characters. JSON may have a whole list on one line.
# PySolFC begins a seed with #, and a spreadsheet begins an error with it.
_COMMENT = re.compile(r"(?:^|\s)(?://|```|#(?!\d|ms\d|N/A|[A-Z/0]+[!?])).*")
_EMPTY_ROW = re.compile(r"[-=+|:,;\"\s]*")
_JSON_START = re.compile(r'\s*(\{|\[\s*($|[]{"\d]))')
_SEED_FIRST = re.compile(r"[\W_]*(ms)?\d(?!\d* +[^\W\d]{3})", re.IGNORECASE)  # Not "9 hard deals".
_WORD = re.compile(r'"[^"]+"|[^\s,;"]+')
_DIGIT_GROUPS = re.compile(
    r"(?<![^\s;.#])\d{1,3}(,\d{3})+(?!,?\d)"  # 32,123
    r"|(^|[,;.#])\s*(\d{1,3}( \d{3})+|\d{4}( \d{4}){4})\s*($|[,;.])"  # 32 123
    r"|\d[ ,]0\d{2,3}\b"  # A seed has no need of a leading zero.
)
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|average|mean|median|count|min|max):?", re.I)

_Lines = Iterator[tuple[int, str]]
_Items = Iterator[tuple[int, object]]


def listed_seeds(file: str) -> list[int]:
    """Return the seeds in a file, in order. ``-`` is standard input."""
    ranges, total = list[range](), 0
    for number, item in _items(stream_lines(file, _MAX_LINE)):
        with located(f"line {number}"):
            seeds = _seeds_in(item)
            total += seeds.stop - seeds.start
            if total > MAX_LISTED:
                raise InputError(
                    f"the list is too long: the limit is {MAX_LISTED:,} seeds in all. "
                    f"Give a long range as --seeds A..B"
                )
        if ranges and ranges[-1].stop == seeds.start:
            seeds = range(ranges.pop().start, seeds.stop)
        ranges.append(seeds)
    return list(chain.from_iterable(ranges))


def _items(lines: _Lines) -> _Items:
    """Skip the titles, and yield each seed or range as it is written, with its line's number."""
    titles: list[tuple[int, str]] = []
    is_json = False
    for number, line in lines:
        if line.startswith("# "):
            continue
        heading = _heading(line)
        if heading:
            return _table_items(number, lines, *heading)
        is_json = bool(_JSON_START.match(line))
        if is_json or _SEED_FIRST.match(_COMMENT.sub("", line)):
            lines = chain([(number, line)], lines)
            break
        titles.extend(_content([(number, line)]))
    for number, title in titles:
        if re.match(r'"?line"?([,;\t]|$)', title):
            raise InputError(f"line {number}: it lists lines of a file of positions, not seeds")
        if re.search(r"\d|^#", title):
            raise InputError(
                f"line {number}: {quoted(title)} is neither seeds nor a title without numbers. "
                f"Write the seeds alone, put '# ' before a remark, or head their column with seed"
            )
    return _json_items(lines) if is_json else _list_items(lines, titles[-1][1] if titles else "")


def _content(lines: Iterable[tuple[int, str]]) -> _Lines:
    """Yield the lines without their comments, unless nothing is left but separators."""
    for number, line in lines:
        text = _COMMENT.sub("", line).strip()
        if not _EMPTY_ROW.fullmatch(text):
            yield number, text


def _heading(line: str) -> tuple[str, list[str]] | None:
    """Return the delimiter and the column names, if this line is a heading with `seed`."""
    if "seed" in line.lower() and len(line) < csv.field_size_limit():
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            names = [cell.strip().lower() for cell in cells]
            if "seed" in names and not any(name.isdigit() for name in names):
                return delimiter, names
    return None


def _table_items(heading_line: int, lines: _Lines, delimiter: str, names: list[str]) -> _Items:
    """Yield the cell under `seed` in each row that follows the heading."""
    if names.count("seed") > 1:
        raise InputError(f"line {heading_line}: two columns are named seed. Rename one")
    texts, column = (line for _, line in lines), names.index("seed")
    rows = csv.reader(texts, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            number, cells = heading_line + rows.line_num, [cell.strip() for cell in row]
            cell = cells[column] if column < len(cells) else ""
            is_comment = cells and _COMMENT.match(cells[0])
            is_heading = [cell.lower() for cell in cells] == names  # Two files may be joined.
            if is_heading or _EMPTY_ROW.fullmatch("".join(cells)):
                continue
            if is_comment and not (column and _SEED_FIRST.match(cell)):
                continue
            if not cell or any(cells[len(names) :]):
                raise InputError(
                    f"line {number} does not have the {len(names)} columns of the heading, with a "
                    f"seed under seed. Write each seed in digits alone"
                )
            label = next(filter(None, cells))
            if _TOTAL.fullmatch(label) or label.startswith("# "):
                raise InputError(
                    f"line {number}: the row {quoted(label)} may be a deal, a total or a comment. "
                    f"Delete the row, or change those words"
                )
            yield number, _COMMENT.sub("", cell)
    except csv.Error as error:
        raise InputError(f"line {heading_line + rows.line_num} is not CSV: {error}") from None


def _json_items(lines: _Lines) -> _Items:
    """Yield the seeds of one JSON value, or of several in a row, as JSON Lines has them."""
    number, first = next(lines)
    text = first + "".join("\n" if _COMMENT.match(line) else line for _, line in lines)
    first_number, start, decoder = number, 0, json.JSONDecoder()
    while start_of_value := re.compile(r"\S").search(text, start):
        number += text.count("\n", start, start_of_value.start())
        try:
            value, start = decoder.raw_decode(text, start_of_value.start())
        except (ValueError, RecursionError) as error:
            number = first_number + error.lineno - 1 if hasattr(error, "lineno") else number
            raise InputError(f"line {number} is not valid JSON. Write one seed a line") from None
        if isinstance(value, dict) and "seed" not in value:
            value = value.get("seeds", value)
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict) and "seed" not in item:
                raise InputError(f'line {number} is not JSON with a "seed" or "seeds"')
            yield number, item["seed"] if isinstance(item, dict) else item
        number += text.count("\n", start_of_value.start(), start)


def _list_items(lines: _Lines, title: str) -> _Items:
    """Yield the words of a list, and then refuse it if it could as well be a table.

    It could if its lines all have the same number of cells, if a line has both short and long
    numbers, or if the title has a cell for each number of a line.
    """
    count, widths, first_row, mixes_sizes, is_under_heading = 0, set(), 0, False, False
    for number, line in _content(lines):
        words = [word.strip('"') for word in _WORD.findall(line)]
        count += 1
        widths.add(len(re.split(r"\s*[,;]\s*|\s+", line)))
        separator = next((mark for mark in ",;\t" if mark in line), None)
        headings = [cell for cell in title.split(separator) if cell.strip()]
        if len(words) > 1 or (separator and len(headings) > 1):
            is_under_heading |= len(headings) >= len(words)
            if _DIGIT_GROUPS.search(re.sub(r"[^\S\t]", " ", line)):
                raise InputError(
                    f"line {number}: {quoted(line)} may be one seed or several. "
                    f"Write one seed a line, in digits alone"
                )
            first_row = first_row or number
            mixes_sizes |= len({len(word) < 5 for word in words if word.isdigit()}) > 1
        yield from ((number, word) for word in words)
    if is_under_heading or (first_row and count > 1 and (len(widths) == 1 or mixes_sizes)):
        raise InputError(
            f"line {first_row} may be a row of a table without a heading seed. "
            f"Head the column of the seeds with seed, or write one seed a line"
        )


def _seeds_in(item: object) -> range:
    """Return the seeds of a range, or the one seed, that a word, a cell or a JSON value names."""
    if isinstance(item, str):
        if ".." in item:
            return parse_seed_range(item)
        if re.fullmatch(r"\d[\d.,]*e\+?\d+", item, re.IGNORECASE):
            raise InputError(f"{quoted(item)} is a seed that a spreadsheet has rounded: use text")
        # A spreadsheet marks text with an apostrophe. A float has at most 15 exact digits.
        item = re.sub(r"^(\d{1,15})\.00?$", r"\1", item.removeprefix("'"))
    try:
        seed = parse_seed(item)
    except InputError as error:
        raise InputError(
            f"{error}. Write one seed a line, or head the column of the seeds with seed"
        ) from None
    return range(seed, seed + 1)
