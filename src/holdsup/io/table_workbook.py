"""One sheet of an xlsx workbook, read by calamine."""

import io
import re
import zipfile
from collections.abc import Sequence
from datetime import date
from functools import reduce
from operator import itemgetter
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from holdsup.core.errors import InputError
from holdsup.io import table_grid
from holdsup.io.sources import too_large
from holdsup.io.table_grid import TEXT, Grid, check_shape, flags
from holdsup.io.wording import listed

_FAR_CELL = re.compile(rb' r="[A-Z](?:[A-Z]|\d{8})')
_FILLED_CELL = re.compile(rb' r="([A-Z]+)(\d+)"[^>/]*>')
_UNSAVED = re.compile(rb"<f(?: [^>]*/>|[^>]*>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>")


def _sheet_xml(archive: zipfile.ZipFile, name: str) -> bytes:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    keys = next(sheet.attrib for sheet in sheets if sheet.get("name") == name)
    link = next(value for key, value in keys.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return archive.read(target[1:] if target.startswith("/") else f"xl/{target}")


def _check_sheet(xml: bytes, path: Path) -> None:
    """calamine reads an unsaved formula as empty, and allocates every cell up to the farthest."""
    if _FAR_CELL.search(xml) and (cells := _FILLED_CELL.findall(xml)):
        letters = max({cell[0] for cell in cells}, key=lambda letters: (len(letters), letters))
        columns = reduce(lambda number, letter: 26 * number + letter - 64, letters, 0)
        check_shape(max(map(int, {cell[1] for cell in cells})), columns, path)
    for formula in _UNSAVED.finditer(xml):
        cell = xml[xml.rfind(b"<c ", 0, formula.start()) : formula.start()].decode()
        if 't="str"' not in cell:  # whose result is empty text
            raise InputError(
                f"{path}: cell {''.join(re.findall('[A-Z]+[0-9]+', cell))}: the formula has no "
                "saved result. Open the file in a spreadsheet program and save it again."
            )


def _written(numbers: pa.Array) -> pa.Array:
    """Text that reads back exactly. A long whole number may be a label, so it gets no exponent."""
    size = pc.abs(numbers)
    is_long = flags(pc.and_(pc.greater(size, 1e9), pc.less(size, 1e18)))
    if not (is_long := is_long & flags(pc.equal(pc.floor(size), size))).any():
        return numbers.cast(TEXT)
    return pc.if_else(is_long, numbers.cast(pa.int64(), safe=False).cast(TEXT), numbers.cast(TEXT))


def _as_text(values: Sequence[Any]) -> tuple[pa.Array, np.ndarray]:
    """And which of them are numbers."""
    kinds = set(map(type, values))
    if kinds == {date}:
        return pa.array(values, pa.date32()).cast(TEXT), np.zeros(len(values), bool)
    if kinds == {float}:
        return _written(pa.array(values, pa.float64())), np.ones(len(values), bool)
    if float not in kinds:
        return pa.array(list(map(str, values)), TEXT), np.zeros(len(values), bool)
    numbers = pa.array([v if type(v) is float else None for v in values], pa.float64())
    texts = pa.array(["" if type(v) is float else str(v) for v in values], TEXT)
    return _written(numbers).fill_null(texts), flags(numbers.is_valid())


def _grid(rows: list[list[Any]]) -> Grid:
    parts = rows[:20], rows[20:]  # or its name would make each column a mixed one
    picks = map(itemgetter, range(len(rows[0]) if rows else 0))
    columns = [[_as_text(list(map(pick, part))) for part in parts if part] for pick in picks]
    texts = [pa.chunked_array([text for text, _ in column]) for column in columns]
    return Grid(texts, None, [np.concatenate([are for _, are in column]) for column in columns])


def _read_sheet(content: bytes, name: str | None, path: Path, notes: list[str]) -> Grid:
    archive = zipfile.ZipFile(io.BytesIO(content))
    if "xl/workbook.xml" not in archive.namelist():
        raise InputError(
            f"{path}: is a zip archive but no xlsx workbook. Unpack it, or save the table as xlsx "
            "or CSV."
        )
    if sum(member.file_size for member in archive.infolist()) > table_grid.MAX_BYTES:
        raise too_large(path, table_grid.MAX_BYTES)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if name is None:
        titles = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    else:
        titles = [s.name for s in sheets if s.name.strip().casefold() == name.strip().casefold()]
    if not titles:
        raise InputError(f"{path}: has no sheet {name!r}. Use one of: {listed(book.sheet_names)}.")
    read = {}
    for title in titles:
        _check_sheet(_sheet_xml(archive, title), path)
        read[title] = book.get_sheet_by_name(title, load_merged_cells=False)
        if read[title].width > 1:  # a cover sheet has a single column of text
            break
    chosen = max(read, key=lambda title: min(read[title].width, 2))
    if others := [t for t in titles if t != chosen and (t not in read or read[t].width)]:
        notes.append(f"Read the sheet {chosen!r}. --sheet picks another: {listed(others)}.")
    check_shape(read[chosen].height, read[chosen].width, path)
    return _grid(read[chosen].to_python(skip_empty_area=False))


def read_workbook(content: bytes, path: Path, sheet: str | None, notes: list[str]) -> Grid:
    try:
        return _read_sheet(content, sheet, path, notes)
    except InputError:
        raise
    except Exception as error:  # zip, XML and calamine each raise their own types
        raise InputError(
            f"{path}: is not a readable xlsx workbook ({error}). Save it again as xlsx or CSV."
        ) from None
