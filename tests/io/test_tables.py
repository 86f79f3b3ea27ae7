import csv
import gzip
import re
import zipfile
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holdsup.core.errors import InputError
from holdsup.io import table_delimited, table_grid, table_types
from holdsup.io.labels import respelled
from holdsup.io.tables import read_table

TABULAR = Path(__file__).parents[3] / "shared" / "data" / "tabular"
HEADER = "day,name,price,count\n"
BODY = "2024-01-02,Café,1234.5,3\n2024-01-31,NA,-0.25,1200\n2024-02-01,b c,7,5\n"
CLEAN = HEADER + BODY
EUROPEAN = (
    "day;name;price;count\n02.01.2024;Café;1.234,5;3\n31.01.2024;NA;-0,25;1.200\n"
    "01.02.2024;b c;7;5\n"
)
EXPECTED = {
    "day": [datetime(2024, 1, 2), datetime(2024, 1, 31), datetime(2024, 2, 1)],
    "name": ["Café", "NA", "b c"],
    "price": [1234.5, -0.25, 7],
    "count": [3, 1200, 5],
}
SHEET_ROWS = [list(EXPECTED), *zip(*EXPECTED.values(), strict=True)]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "a.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


def column_of(*cells):
    return "id\tx\n" + "".join(f"{index}\t{cell}\n" for index, cell in enumerate(cells))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


SPELLINGS = {
    "clean": (CLEAN, ""),
    "bom": (CLEAN.encode("utf-8-sig"), ""),
    "utf-16-tabs": (CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"), ""),
    "windows": (CLEAN.encode("cp1252"), "Windows-1252"),
    "gzip": (gzip.compress(CLEAN.encode()), ""),
    "cr": (CLEAN.replace("\n", "\r"), ""),
    "european": (EUROPEAN, ""),
    "sep-line": ("sep=;\n" + EUROPEAN, ""),
    "pipes": (CLEAN.replace(",", "|"), ""),
    "spaces": (CLEAN.replace(",", " , ").replace("Café", '"Café"'), ""),
    "look-alikes": (CLEAN.replace("é", "e\u0301").replace("b c", "b\u00a0c"), ""),
    "title": ("Prices, 2024\nSource:,us\n\n" + CLEAN, "rows 1, 2 above the table"),
    "padded-title": ("Prices,,,\n,,,\n" + CLEAN + ",,,\n", "row 1 above"),
    "groups": ("what,what,how much,how much\n" + CLEAN, "row 1 above"),
    "comment": ("# one, two, three, four\n" + CLEAN, "row 1 above"),
    "comment-inside": (CLEAN.replace(",3\n", ",3\n# later\n"), "1 comment (row 3)"),
    "fence": (f"```csv\n{CLEAN}```\n", "a remark below"),
    "units": (HEADER + ",,(EUR),[kg]\n" + BODY, "row 2, which holds units"),
    "bare-units": (HEADER + "-,-,EUR,kg/m3\n" + BODY, "row 2, which holds units"),
    "no-units": (HEADER + "-,-,-,-\n" + BODY, "row 2, which holds units"),
    "empty-row": (CLEAN.replace(",3\n", ",3\n\n"), "1 empty row (row 3)"),
    "total": (CLEAN + "Total,,1241.25,1208\n\nSource: us\n", "row 5, a summary"),
    "total-and-note": (
        CLEAN + "Total,,1241.25,\nNote: prices are in euros,,,\n",
        "row 6, a remark",
    ),
    "joined": (CLEAN.replace(",3\n", ",3\n" + HEADER), "1 repeated header (row 3)"),
    "trailing-separator": (HEADER + BODY.replace("\n", ",\n"), "1 empty column (5)"),
    "index": (pd.DataFrame(EXPECTED).to_csv(), "only numbers the rows"),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_spellings_give_the_clean_result_and_say_what_they_dropped(read, name):
    content, note = SPELLINGS[name]
    table = read(content)
    assert table.frame.to_dict("list") == EXPECTED
    assert [table.frame[name].dtype.kind for name in ("day", "price", "count")] == ["M", "f", "i"]
    assert note in " ".join(table.notes) if note else not table.notes


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("x\n1,5\n2\n", {"x": [1.5, 2]}),
        ("x\na b\nc, d\ne\n", {"x": ["a b", "c, d", "e"]}),
        ("a,b\nx,y\nz,\n", {"a": ["x", "z"], "b": ["y", None]}),
        ("Title\na,b\nx,y\n", {"a": ["x"], "b": ["y"]}),
        ("By,us\nRows,2\n\na,b\n1,2\n3,4\n", {"a": [1, 3], "b": [2, 4]}),
        ("a,,c\n1,2,3\n", {"a": [1], "column_2": [2], "c": [3]}),
        ("land,2020,2021\nx,1,2\n", {"land": ["x"], "2020": [1], "2021": [2]}),
        ("# a b\n1.5 2\n3   4\n", {"a": [1.5, 3], "b": [2, 4]}),
        ("# a,b\n1,2\n3,4\n", {"a": [1, 3], "b": [2, 4]}),
        ('a,b\n1,"x;\n""y"""\n', {"a": [1], "b": ['x;\n"y"']}),
        ("a,b\ntotal,1\nx,2\ntotal,3\n", {"a": ["total", "x", "total"], "b": [1, 2, 3]}),
        (
            "firm,a,b\nBP,240,67\nTotal,263,101\n",
            {"firm": ["BP", "Total"], "a": [240, 263], "b": [67, 101]},
        ),
        ("is,n\npoor,3\ngood,7\naverage,5\n", {"is": ["poor", "good", "average"], "n": [3, 7, 5]}),
        (
            "n,v\n" + "a,1\nb,2\n" * 3 + "Total,9\nAverage,1.5\n",
            {"n": ["a", "b"] * 3, "v": [1, 2] * 3},
        ),
        ("n;v\na;0,33\nb;0,33\nc;0,33\nSumme;1,00\n", {"n": ["a", "b", "c"], "v": [0.33] * 3}),
        ("x,y\n1,2\n3,4\nTotal,6\n", {"x": [1, 3], "y": [2, 4]}),
        ("a,b\nx,1\n\nNew York,\n", {"a": ["x", "New York"], "b": [1, None]}),
        ("s,a,b\nA,-,-\nB,2,3\n", {"s": ["A", "B"], "a": [None, 2], "b": [None, 3]}),
        (
            "s,a,b\nA,ND,ND\nB,2,3\nC,5,6\n",
            {"s": [*"ABC"], "a": ["ND", "2", "5"], "b": ["ND", "3", "6"]},
        ),
        (
            ",a,b\nA,ND,<1\nB,2,3\nC,5,6\n",
            {"column_1": [*"ABC"], "a": ["ND", "2", "5"], "b": ["<1", "3", "6"]},
        ),
        ('"x","y"\n"1",1.5,2\n"2",3.5,4\n', {"x": [1.5, 3.5], "y": [2, 4]}),
        (
            '"x" "y"\n"a b" 1.5 2\n"c" 3.5 4\n',
            {"column_1": ["a b", "c"], "x": [1.5, 3.5], "y": [2, 4]},
        ),
        ("well,y\n1E1,1\n1E2,2\n", {"well": ["1E1", "1E2"], "y": [1, 2]}),
        ("id,y\n9007199254740993,1\n,2\n", {"id": [2**53 + 1, None], "y": [1, 2]}),
        ("zip,done\n01234,TRUE\n99999,false\n", {"zip": ["01234", "99999"], "done": [True, False]}),
        ("id,v\n9007199254740993,1.2.10\n", {"id": [2**53 + 1], "v": ["1.2.10"]}),
    ],
)
def test_layouts(read, content, expected):
    frame = read(content).frame
    assert frame.astype(object).where(frame.notna(), None).to_dict("list") == expected


@pytest.mark.parametrize(
    "content", ["1.5,2\n3,-4\n", "1,5;2\n3;-4", "# made by, us\n 1.5e0  2\n 3 -4", "M\n1.5,2\n3,-4"]
)
def test_matrix_without_a_header(read, content):
    assert read(content, header=False).matrix().tolist() == [[1.5, 2], [3, -4]]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1,234.5", "12,34,567", "1,234"], {}, [1234.5, 1234567, 1234]),
        (["1 234,5", "1\u202f234", "1,234"], {}, [1234.5, 1234, 1.234]),
        (["1'234.5", "(12)", "3-", "−4", "１２", "+1E-2"], {}, [1234.5, -12, -3, -4, 12, 0.01]),
        (["$1,200.50", "-$3", "($4)"], {}, [1200.5, -3, -4]),
        (["5%", "12,5 %"], {}, [0.05, 0.125]),
        (["23 cm", "1,5 cm"], {}, [23, 1.5]),
        (["0,123", "1,234"], {}, [0.123, 1.234]),
        (["1,234"], {"decimal": ","}, [1.234]),
        (["1,234"], {"decimal": "."}, [1234]),
        (["1.234"], {"decimal": ","}, [1234]),
        (["007", "8"], {}, [7, 8]),
        (["true", "", "False"], {}, [1, np.nan, 0]),
        (["1", "", "n/a", "NaN", "#N/A"], {}, [1, *[np.nan] * 4]),
    ],
)
def test_numbers(read, cells, options, expected):
    values = read(column_of(*cells), **options).numbers("x", allow_missing=True)
    np.testing.assert_array_equal(values, np.array(expected, dtype=float), strict=True)


def test_an_assumed_decimal_point_is_reported(read):
    table = read("a,b\n1.234,1\n")
    assert table.numbers("a").tolist() == [1.234]
    assert table.notes == ["Column 'a': the point in '1.234' is read as a decimal mark."]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["01/02/2024", "13/02/2024"], {}, ["2024-02-01", "2024-02-13"]),
        (["01/02/2024", "2/13/2024"], {}, ["2024-01-02", "2024-02-13"]),
        (["01/02/2024"], {"day_first": True}, ["2024-02-01"]),
        (["01/02/99"], {"day_first": False}, ["1999-01-02"]),
        (["2 Jan 2024", "Sept. 3rd, 2024"], {}, ["2024-01-02", "2024-09-03"]),
        (
            ["02-JAN-24", "2024/1/3", "2024-02", "-"],
            {},
            ["2024-01-02", "2024-01-03", "2024-02", ""],
        ),
        (["20240102"], {}, ["2024-01-02"]),
        (["1/13/2024 12:05 AM", "1/13/2024 1:00 pm"], {}, ["2024-01-13T00:05", "2024-01-13T13"]),
        (["2024-01-02T00:00:00.5-05:00"], {}, ["2024-01-02T05:00:00.5"]),
        (["2 Jan 2024 00:00 +0530"], {}, ["2024-01-01T18:30"]),
    ],
)
def test_dates(read, cells, options, expected):
    values = read(column_of(*cells), **options).dates("x", allow_missing=True)
    np.testing.assert_array_equal(values, np.array(expected, "datetime64[us]"), strict=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (HEADER, "no rows of data"),
        (column_of("1,234"), "row 2, column 'x': '1,234' is ambiguous"),
        ("a;b\n1;1.234\n", "'1.234' is ambiguous"),
        (column_of("01/01/2024", "01/02/2024"), "row 3, column 'x': '01/02/2024' is ambiguous"),
        (column_of("13/01/2024", "01/13/2024"), "has the month first"),
        (column_of("2024-01-01 10:00Z", "2024-01-01 11:00"), "row 3, column 'x': has no time zone"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "row 3: has 3 cells, but row 1 has 2"),
        ("a,b\n1,5,2\n3,5,4\n", "row 2: has 3 cells, but row 1 has 2"),
        (CLEAN[:-7], "row 4: has 2 cells"),
        ('a,b\n1,"x\n2,y\n3,"z"\n', "line 2: a quote"),
        ("a,b,a\n1,2,3\n", "2 columns are named 'a'"),
        ("1.5,2\n3,4\n", "row 1: expected column names"),
        (HEADER + "date,text,EUR,kg\n" + BODY, "row 2: looks like units or a second header"),
        ("a,b\n1,Ťuk\n".encode("cp1250"), "is not UTF-8, UTF-16 or Windows-1252 text. Name its"),
        ("a,b,c\nx,1,5\ny,2,7\nTotal,3,99\n", "row 4: is called 'Total', but only some"),
        ("a,b\nx,1\nNew York\n", "row 3: has 1 cell"),
        ('"a","b"\n"x",1,2\n"x",3,4\n', "row 2: has 3 cells"),
        ("<!DOCTYPE html>\n<p>Log in", "HTML"),
        (b"\xd0\xcf\x11\xe0\0", "old .xls"),
        (b"PK\x03\x04\0", "not a readable xlsx"),
        (b"PAR1\0\0\0\0\0\0", "Parquet data is damaged"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "file",
)
def test_refused_files(read, content, message):
    with pytest.raises(InputError, match=f"a.csv: .*{re.escape(message)}"):
        read(content)


@pytest.mark.parametrize(
    ("method", "cells", "message"),
    [
        ("numbers", ["1", "about 2", "3"], "'about 2' is not a number"),
        ("numbers", ["1.5", "2,5", "3.5"], "'2,5' is not a number with a decimal point"),
        ("numbers", ["1", "5%", "3"], "'5%' is not a number"),
        ("numbers", ["1", "", "3"], "the value is missing"),
        ("numbers", ["1", "inf", "3"], "inf is not a finite number"),
        ("dates", ["2024-02-28", "2024-02-30"], "'2024-02-30' is not a date"),
        ("dates", ["", "45293"], "'45293' is not a date. If it is a spreadsheet's serial"),
    ],
)
def test_a_bad_cell_is_named_by_its_row_in_the_file(read, method, cells, message):
    table = read("Title\n\n" + column_of(*cells))
    with pytest.raises(InputError, match=f"a.csv: row 5, column 'x': {re.escape(message)}"):
        getattr(table, method)("X")


def test_mixed_units_and_labels_that_nearly_match_are_reported(read):
    table = read("side,length\nleft,1 m\nLEFT.,2 mm\n")
    assert table.frame.to_dict("list") == {"side": ["left", "LEFT."], "length": ["1 m", "2 mm"]}
    assert "both 'left' and 'LEFT.'" in table.notes[0]
    assert "'1 m' is not a number" in table.notes[1]


@pytest.mark.parametrize(
    ("top", "names"),
    [
        ("Price,Close,Close\nTicker,A,B\n", ["A", "B"]),
        ("Price,Close,High\nTicker,A,A\n", ["Close", "High"]),
        ("Price,Close,High\nTicker,A,B\n", ["Close A", "High B"]),
    ],
)
def test_levels_of_names_as_pandas_and_yfinance_write_them(read, top, names):
    table = read(top + "Date,,\n2023-01-02,1.5,2\n2023-01-03,2.5,3\n")
    assert list(table.frame.columns) == ["Date", *names]
    assert table.dates("date").tolist() == [datetime(2023, 1, 2), datetime(2023, 1, 3)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.1", "1.10", "1.0", "NA"], ["1.1", "1.10", "1.0", ""]),
        (["1.0", "2", ""], ["1", "2", ""]),
        (["1e1", "10", "1E1"], ["1e1", "10", "1E1"]),
        (
            ["9007199254740993", "", "9007199254740992"],
            ["9007199254740993", "", "9007199254740992"],
        ),
        (["0.1234567890123456567", "0.1234567890123456568"],) * 2,
        (["31 Jan 2024", "NA"], ["2024-01-31", ""]),
        (["TRUE", "true", "false"], ["True", "True", "False"]),
        (["NA", " b ", "", "c"], ["NA", "b", "", "c"]),
    ],
)
def test_labels_keep_their_text(read, cells, expected):
    assert read(column_of(*cells)).labels("x").tolist() == expected


def test_labels_are_the_same_in_every_kind_of_file(read, tmp_path):
    ids, sizes = [1234567890123456, None, 7], [0.5, 1.25, 2.0]
    pq.write_table(pa.table({"id": ids, "size": sizes}), tmp_path / "a.parquet")
    workbook(tmp_path / "a.xlsx", Data=[["id", "size"], *zip(ids, sizes, strict=True)])
    text = read("id;size\n1234567890123456;0,5\n;1,25\n7;2\n")
    for table in (text, read_table(tmp_path / "a.parquet"), read_table(tmp_path / "a.xlsx")):
        assert table.labels("id").tolist() == ["1234567890123456", "", "7"]
        assert table.labels("size").tolist() == ["0.5", "1.25", "2"]


def test_a_label_takes_a_known_spelling_only_where_that_is_unambiguous():
    assert respelled(["0.50", "1", "x"], ["0.5", "1.0"]) == ["0.5", "1.0", "x"]
    assert respelled(["1.1", "1.10"], ["1.1"]) == ["1.1", "1.10"]
    assert respelled(["1.100"], ["1.1", "1.10"]) == ["1.100"]


def test_markers_of_missing_values(read, tmp_path):
    content = "a,b,c\n***,-999.0,x\n.5,2,***\n1,-999,z\n"
    with pytest.raises(InputError, match=re.escape("add --missing '***'")):
        read(content).numbers("a")
    table = read(content, missing=["***", "-999"])
    np.testing.assert_array_equal(
        table.matrix(["a", "b"], allow_missing=True), [[np.nan, np.nan], [0.5, 2], [1, np.nan]]
    )
    assert table.labels("c").tolist() == ["x", "", "z"]
    assert len(read("a,b\nND,BDL\n1,2\n3,4\n", missing=["ND", "BDL"]).frame) == 3
    pd.DataFrame({"b": [-999, 2], "c": ["?", "z"]}).to_parquet(tmp_path / "a.parquet")
    frame = read_table(tmp_path / "a.parquet", missing=["?", "-999"]).frame
    assert frame.isna().to_numpy().tolist() == [[True, True], [False, False]]


def test_an_encoding_can_be_named(read):
    content = "miasto,n\nŁódź,1\nKraków,2\n".encode("cp1250")
    assert read(content, encoding="cp1250").labels("miasto").tolist() == ["Łódź", "Kraków"]
    assert re.search("'£ódŸ'.*--encoding", read(content).notes[0])


def test_a_far_cell_of_a_sheet_is_refused_before_it_is_allocated(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "a", 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="more than the limit"):
        read_table(tmp_path / "a.xlsx")


CELLS = [
    ["1", "-20", "0", "", "NA", "007", "0x1F", "9007199254740993", " 3", "1.0"],
    ["1.5", "1.234", "-0.001", "2", "1e-3", "nan", "", "inf", '"1,5"', "***"],
    ["a", "", '"b,c"', '"d\ne"', '"f""g"', '5" pipe', ' "h"', '"i', "é", "j,k"],
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.tuples(*map(st.sampled_from, CELLS)) | st.just(()), max_size=4))
def test_the_quick_ways_agree_with_the_plain_ones(tmp_path_factory, later):
    path = tmp_path_factory.getbasetemp() / "quick.csv"
    rows = "".join(",".join(row) + "\n" for row in later)
    path.write_text("n,x,text\n" + "1,2.345,a\n" * 250 + rows + "2,3.456,b\n" * 5, "utf-8")

    def outcome():
        try:
            table = read_table(path)
        except InputError as error:
            return str(error)
        return table.frame.to_csv(), list(table.frame.dtypes), table.rows.tolist(), table.notes

    quick = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(table_delimited, "_regular_body", lambda *_: None)
        patch.setattr(table_types, "plain_numbers", lambda _: None)
        assert outcome() == quick


@pytest.mark.parametrize("repeats", [1, 100])
def test_the_frame_can_be_edited(read, repeats):
    frame = read("Title\n" + HEADER + BODY * repeats).frame
    frame.iloc[0] = frame.iloc[1]
    assert frame.iloc[0].tolist() == [values[1] for values in EXPECTED.values()]


def test_column_names(read):
    table = read("Close  Price ,ab,AB\n1,2,3\n")
    assert (table.column(" close_price"), table.column("AB")) == ("Close Price", "AB")
    with pytest.raises(InputError, match="matches the columns ab, AB"):
        table.column("Ab")
    with pytest.raises(InputError, match=r"Close Price, ab, AB\. Did you mean 'Close Price'"):
        table.column("closed_price")


def test_workbook(tmp_path):
    offset = [["Prices"], [], *([None, *row] for row in SHEET_ROWS)]
    mixed = [["x"], [1.234], ["2,5"], ["1.000"]]
    path = workbook(tmp_path / "a.xlsx", Cover=[["Read me"]], Data=offset, Mixed=mixed)
    table = read_table(path)
    assert table.frame.to_dict("list") == EXPECTED
    assert table.rows.tolist() == [4, 5, 6]
    assert table.notes[0] == "Read the sheet 'Data'. --sheet picks another: Cover, Mixed."
    # A stored number is exact, whatever mark the text cells use.
    assert read_table(path, sheet="mixed").numbers("x").tolist() == [1.234, 2.5, 1000]
    with pytest.raises(InputError, match=r"no sheet 'z'.*Cover, Data, Mixed"):
        read_table(path, sheet="z")
    with pytest.raises(InputError, match="cell B2: the formula has no saved result"):
        read_table(workbook(path, Data=[["a", "b"], [1, "=A2*2"]]))


def test_parquet(tmp_path):
    path = tmp_path / "a.parquet"
    frame = pd.DataFrame(EXPECTED, index=[5, 3, 9])
    for saved in (frame, frame.astype({"day": str, "name": "category"}), frame.set_index("name")):
        saved.to_parquet(path)
        assert read_table(path).frame.to_dict("list") == EXPECTED
    pq.write_table(pa.table({"a": [Decimal("1.25")], "b": [date(2024, 1, 2)], "c": [["x"]]}), path)
    table = read_table(path)
    assert (table.numbers("a")[0], table.dates("b")[0]) == (1.25, np.datetime64("2024-01-02"))
    with pytest.raises(InputError, match=r"row 1, column 'c': .* is not a number"):
        table.numbers("c")


def test_damaged_parquet_metadata_never_crashes(tmp_path):
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"a": [1.5, None]}), path, store_schema=False)
    content, refused = path.read_bytes(), 0
    for position in range(4, len(content)):
        path.write_bytes(content[:position] + b"\0" + content[position + 1 :])
        try:
            read_table(path)
        except InputError:
            refused += 1
    assert refused > 50


def test_small_files_that_unpack_beyond_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(table_grid, "MAX_BYTES", 100_000)
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"1\n" * 100_000))
    with zipfile.ZipFile(workbook(tmp_path / "a.xlsx", Data=SHEET_ROWS), "a") as archive:
        archive.writestr("padding", bytes(200_000), zipfile.ZIP_DEFLATED)
    pq.write_table(pa.table({"a": ["x" * 1000] * 1000}), tmp_path / "a.parquet")
    for path in tmp_path.iterdir():
        assert path.stat().st_size < 20_000
        with pytest.raises(InputError, match="more than the limit"):
            read_table(path)


def test_shape_limits(read, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="30,001 columns"):
        read("a," * 30_000)
    monkeypatch.setattr(table_grid, "MAX_CELLS", 10)
    pd.DataFrame(EXPECTED).to_parquet(tmp_path / "a.parquet")
    (tmp_path / "a.csv").write_text(CLEAN, encoding="utf-8")
    workbook(tmp_path / "a.xlsx", Data=SHEET_ROWS)
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="limit of 10 cells"):
            read_table(path)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(
    rows=st.lists(
        st.tuples(
            st.floats(allow_nan=False, allow_infinity=False),
            st.integers(-(2**63), 2**63 - 1),
            st.text('ab ,;"\t\n|é').map(lambda text: f"<{text}>"),
        ),
        min_size=1,
        max_size=6,
    ),
    separator=st.sampled_from(",;\t"),
    mark=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_round_trip_is_exact(tmp_path_factory, rows, separator, mark, encoding):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    rows = [(0.5, 0, "first"), *rows]
    with path.open("w", encoding=encoding, newline="") as file:
        written = [(repr(number).replace(".", mark), *rest) for number, *rest in rows]
        csv.writer(file, delimiter=separator).writerows([("x", "n", "text"), *written])
    assert list(read_table(path).frame.itertuples(index=False, name=None)) == rows


@pytest.mark.skipif(not TABULAR.is_dir(), reason="needs the shared data")
def test_real_tables_agree_with_pandas():
    for path in [*TABULAR.glob("*.csv"), *TABULAR.glob("*.gz")]:
        separator = "," if path.suffix == ".csv" else "\t"
        expected = pd.read_csv(path, sep=separator)
        table = read_table(path)
        pd.testing.assert_frame_equal(table.frame, expected, rtol=1e-14, atol=0)
        assert not table.notes
