"""Prompt lists: one prompt a line, a table with a `prompt` column, or JSON. See docs/formats.md."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from .. import limits
from ..errors import PosewrightError
from .csv_records import read_lines, records
from .files import read_json

COLUMNS = ("prompt", "frame", "seed", "name", "armature", "follow_up")
_ANSWERS = dict.fromkeys(("yes", "y", "true", "1", "x"), True) | dict.fromkeys(("no", "n", "false", "0"), False)
_DELIMITERS = "\t,;|"
_TITLE_LINES = 50
"""How far down a header is looked for."""
_TOTAL = re.compile(r"(grand |sub)?totals?:?", re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?\d{1,18}([.,]\d{1,18})?([eE][+-]?\d{1,2})?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([\s,.']\d{3}){1,5}")
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]000")
"""One thousand in half of the world, and one in the other half."""


@dataclass(frozen=True)
class Row:
    number: int
    """Its line in the file, or its place in a JSON list or on the command line, from 1."""
    prompt: str
    frame: int | None = None
    seed: int | None = None
    name: str = ""
    armature: str = ""
    error: str = ""
    """Why this row cannot be used. It does not stop the others."""
    follow_up: bool | None = None
    """Whether it changes the pose of the row before it. None leaves that to its words."""


def read(path: Path) -> list[Row]:
    found = _json_rows(path) if path.suffix.lower() == ".json" else _text_rows(path)
    rows = list(islice(found, limits.POSES + 1))
    if len(rows) > limits.POSES:
        raise PosewrightError(f"{path.name} has more than the limit of {limits.POSES:,} prompts.")
    if not rows:
        raise PosewrightError(f"{path.name} holds no prompts.")
    return rows


def row(number: int, cells: Mapping[str, Any]) -> Row:
    """A checked row from the values of some of `COLUMNS`."""
    text = {column: _text(cells.get(column)) for column in COLUMNS}
    try:
        for column in COLUMNS:
            if isinstance(cells.get(column), dict | list if column == "follow_up" else dict | list | bool):
                raise PosewrightError(f"The {column} must be a text or a number, not {text[column][:40]}.")
        return Row(
            number,
            limits.clean_prompt(text["prompt"]),
            _whole("frame", text["frame"], -limits.FRAME, limits.FRAME),
            _whole("seed", text["seed"], 0, limits.SEED),
            limits.one_line(text["name"]),
            text["armature"].encode(errors="replace").decode(),
            follow_up=_yes_or_no("follow_up", text["follow_up"]),
        )
    except PosewrightError as error:
        return _bad_row(number, text["prompt"], str(error))


def _bad_row(number: int, prompt: str, error: str) -> Row:
    return Row(number, limits.one_line(prompt[: limits.PROMPT_LENGTH]), error=limits.one_line(error))


def _json_rows(path: Path) -> Iterator[Row]:
    items = read_json(path, limits.PROMPT_FILE)
    if isinstance(items, dict):
        items = _by_column(items).get("prompt")
    if not isinstance(items, list):
        raise PosewrightError(f"{path.name} must hold a list of prompts, or of objects with a 'prompt'.")
    for number, item in enumerate(items, start=1):
        yield row(number, _by_column(item) if isinstance(item, dict) else {"prompt": item})


def _text_rows(path: Path) -> Iterator[Row]:
    """The content decides, not the suffix: Excel saves a table of "Unicode text" as .txt."""
    lines = read_lines(path)
    for index, line in enumerate(lines[:_TITLE_LINES]):
        if delimiter := _header_delimiter(line):
            return _table_rows(path, lines, index, delimiter)
    tabular = path.suffix.lower() in (".csv", ".tsv") or any("\t" in line.strip() for line in lines[:_TITLE_LINES])
    if lines and tabular:
        raise PosewrightError(f"{path.name} is a table without a column headed 'prompt'.")
    return (
        row(number, {"prompt": _unquoted(line.strip())})
        for number, line in enumerate(lines, start=1)
        if _holds_data([line])
    )


def _header_delimiter(line: str) -> str | None:
    """The delimiter that makes this line a header. A lone `prompt` gets a tab, so that its rows may hold commas."""
    for delimiter in _DELIMITERS:
        if "prompt" in (_column(cell.strip(' "')) for cell in line.strip().split(delimiter)):
            return delimiter
    return None


def _table_rows(path: Path, lines: list[str], top: int, delimiter: str) -> Iterator[Row]:
    table = records(path, lines, top, delimiter)
    header = [_column(cell) for cell in next(table)[1]]
    while header and not header[-1]:
        header.pop()
    for column in COLUMNS:
        if header.count(column) > 1:
            raise PosewrightError(f"{path.name} has more than one column headed '{column}'.")
    for number, cells in table:
        if not _holds_data(cells) or [_column(cell) for cell in cells[: len(header)]] == header:
            continue
        named = dict(zip(header, cells, strict=False))
        if _TOTAL.fullmatch(named.get("prompt", "").strip() or cells[0].strip()):
            continue
        if "".join(cells[len(header) :]).strip():
            advice = f"The row has more cells than the header: put a prompt that holds {delimiter!r} in quotes."
            yield _bad_row(number, named.get("prompt", ""), advice)
        else:
            yield row(number, named)


def _holds_data(cells: list[str]) -> bool:
    """Not blank, a Markdown fence or a comment. That needs a space after its #: a first cell such as #12 is data."""
    return bool("".join(cells).strip()) and not cells[0].lstrip().startswith(("# ", "```"))


def _unquoted(line: str) -> str:
    """Spreadsheets quote a cell that holds a comma or a quote, even in a single column."""
    quoted = re.fullmatch(r'"((?:[^"]|"")*)"', line)
    return quoted[1].replace('""', '"') if quoted else line


def _by_column(item: dict[str, Any]) -> dict[str, Any]:
    return {_column(key): value for key, value in item.items()}


def _column(heading: str) -> str:
    return heading.strip().lower().removesuffix("s").replace("-", "_").replace(" ", "_")


def _text(value: Any) -> str:
    return "" if value is None else str(value).strip()


def _yes_or_no(what: str, text: str) -> bool | None:
    if text and text.lower() not in _ANSWERS:
        raise PosewrightError(f"The {what} must be yes or no, not '{text[:40]}'.")
    return _ANSWERS.get(text.lower())


def _whole(what: str, text: str, low: int, high: int) -> int | None:
    if not text:
        return None
    if _AMBIGUOUS.fullmatch(text):
        raise PosewrightError(f"The {what} '{text}' can be read in two ways: write it without a separator.")
    digits = re.sub(r"[\s,.']", "", text) if _GROUPED.fullmatch(text) else text.replace(",", ".")
    if not _NUMBER.fullmatch(digits) or not float(digits).is_integer():
        raise PosewrightError(f"The {what} must be a whole number, not '{text[:40]}'.")
    return limits.within(what, int(float(digits)), low, high)
