"""CSV tables whose text a spreadsheet never runs as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from stimuli.files import atomic_write

# Text that already starts with apostrophes gets one more, so that `restore_cell` is exact.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


def protect_cell(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run. Numbers pass unchanged."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def restore_cell(text: str) -> str:
    """Undo `protect_cell`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def csv_text(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    """Rows as CSV with protected cells. A missing or `None` value is an empty cell."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(map(protect_cell, columns))
    writer.writerows([protect_cell(row.get(column)) for column in columns] for row in rows)
    return buffer.getvalue()


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Write `csv_text` as UTF-8, whole or not at all."""
    with atomic_write(path) as partial:
        partial.write_bytes(csv_text(columns, rows).encode())


def read_csv(path: Path) -> list[dict[str, str]]:
    """The rows of a file that `write_csv` wrote."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, restval="", strict=True)
        return [{key: restore_cell(row[key]) for key in rows.fieldnames or ()} for row in rows]
