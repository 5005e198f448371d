"""Delimited text as people save it. Each case runs through the csv module, polars and streaming."""

import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rademacher import InputError, read_scores

CLEAN = "id,a,b\nq1,1,0.5\nq2,0,0.25\nq3,1,1\nq4,0.5,0\nq5,1,0.75\nq6,0,0.5\n"
SCORES = [[1, 0.5], [0, 0.25], [1, 1], [0.5, 0], [1, 0.75], [0, 0.5]]
HEADER, BODY = CLEAN.split("\n", 1)
SEMICOLONS = CLEAN.replace(",", ";")

SAVED = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons": SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "quoted decimal commas": "\n".join(
        '"' + line.replace(";", '","') + '"' for line in SEMICOLONS.replace(".", ",").split()
    ),
    "sep line": "sep=;\n" + SEMICOLONS,
    "spaces": CLEAN.replace(",", " , "),
    "title": "Results, final\n\n" + CLEAN,
    "padded title": "Results,,\n,,\n" + CLEAN,
    "export details": "Exported:,2024-05-01\nRows,6\n\n" + CLEAN,
    "comments": "# by a script, version 2\n" + CLEAN.replace("q3", "# the hard ones\nq3"),
    "blank rows": CLEAN.replace("q3", "\n,,\n  \nq3") + "\n,,\n",
    "units": f"{HEADER}\n,(share),(share)\n{BODY}",
    "headings above": "Example,Models,\n" + CLEAN,
    "empty last column": CLEAN.replace("\n", ",\n"),
    "delimiter after data only": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "totals": CLEAN + "Total,3.5,3\nMean,0.58,0.5\n",
    "footnote": CLEAN + "\nScored on Monday\n",
    "joined files": CLEAN.replace("q4", f"{HEADER}\nq4"),
    "percent": CLEAN.replace("0.25", "25%").replace("0.75", "75 %"),
    "verdicts": CLEAN.replace("q1,1", "q1,PASS").replace("q2,0", "q2,fail").replace("q3,1", "q3,True"),
    "r row names": "a,b\n" + BODY,
    "markdown": "```\n| id | a | b |\n|---|---|---|\n"
    + "".join(f"| {line.replace(',', ' | ')} |\n" for line in BODY.split()),
    "line break in an id": CLEAN.replace("q4", '"q\n4, ""hard"""'),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode(), 5),
    "xz": lzma.compress(CLEAN.encode(), preset=0),
}


@pytest.mark.parametrize("form", SAVED)
def test_every_form_gives_the_clean_table(form, save, cells, any_size):
    table = read_scores(save(SAVED[form]))
    assert table.names == ("a", "b")
    assert cells(table).tolist() == SCORES


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_accents_survive(encoding, save, any_size):
    table = read_scores(save(CLEAN.replace("a,", "modèle,").replace("q6", "café"), encoding=encoding))
    assert (table.names[0], table.ids[-1]) == ("modèle", "café")


@pytest.mark.parametrize(
    ("text", "names", "n"),
    [
        ("id,0.1,0.01\nq1,1,0\nq2,0,1\n", ("0.1", "0.01"), 2),
        ("Sweep,of May,\n,,\nid,0.1,0.01\nq1,1,0\nq2,0,1\n", ("0.1", "0.01"), 2),
        ("puzzle,1,2,4\nfoo,1,0,1\nbar,0,1,1\n", ("1", "2", "4"), 2),
        (",0,1\n0,1,0\n1,0,1\n2,1,1\n", ("0", "1"), 3),
        ("0,1,2\n1,0,1\n0,1,1\n", ("0", "1", "2"), 2),
        ("0.1,0.01,0.001\n1,0,1\n0,1,1\n", ("0.1", "0.01", "0.001"), 2),
        ("base,1,2,3\n1,0,1,1\n0,1,1,0\n", ("base", "1", "2", "3"), 2),
        ("1,0,1\n0,1,1\n1,1,0\n", (0, 1, 2), 3),
        ("q1,1,0\nq2,0,1\nq3,1,1\n", (1, 2), 3),
        ("1.000000e+00 2.500000e-01\n0.000000e+00 7.500000e-01\n", (0, 1), 2),
        ("# a b\n1.000000e+00 2.500000e-01\n0.000000e+00 7.500000e-01\n", ("a", "b"), 2),
        ("score\n1\n0\n1\n", ("score",), 3),
        ("a,b\r\r\n1,0\r\r\n0,1\r\r\n", ("a", "b"), 2),
        ("a,b\n1,0\n\n0,1\n,\n", ("a", "b"), 2),
        ("a,b\n1,0\n", ("a", "b"), 1),
        ("id,a,b\nq1,,\nq2,1,0\nq3,1,1\n", ("a", "b"), 3),
        ("id,a,b\nq1,error,timeout\nq2,1,0\nq3,1,1\n", ("a", "b"), 3),
        ("id,a,b\nq1,C,Y\nq2,I,N\nq3,P,Y\n", ("a", "b"), 3),
        ("id,x,,y,\n,acc,f1,acc,f1\nq1,1,0,1,1\nq2,0,0,1,1\n", ("x acc", "x f1", "y acc", "y f1"), 2),
        ("id,a,b\nmax,1,0\nsum,1,1\n", ("a", "b"), 2),
    ],
)
def test_the_header_is_told_from_the_data(text, names, n, save, any_size):
    first = text.partition(",")[0]
    table = read_scores(
        save(text, "scores.txt"),
        candidates=names,
        id_column=first if first in ("id", "puzzle") and "x acc" not in names else None,
    )
    assert (table.names, table.shape[0]) == (names, n)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("0.75", "O.75"), r"(line|row) 6 of .*column 'b' holds 'O.75'"),
        (CLEAN.replace("q2,0,", "q2,o,"), r"3 of .*column 'a' holds 'o'"),
        ("id,a,b\nq1,oops,huh\nq2,1,0\nq3,1,1\nq4,0,0\n", "2 of .*holds 'oops'"),
        (CLEAN.replace("0.75", "0,75"), "4 cells in line 6"),
        (CLEAN.replace("q3", '"q3'), "quote"),
        (CLEAN.replace("q3", ""), r"no id in (line|row) 4"),
        ("id;a\nq1;1,234\nq2;2,500\n", "decimal mark is unclear"),
        ("id,a\nq1,50%\nq2,60\nq3,70%\n", "among percentages"),
        ("score\n0,1\n1,1\n1,0\n", "2 cells in line 2"),
        ("0.1,0.2\n0.5,0.25\n0.3,0.75\n", "--header-row 1 .* --header-row 0"),
        ("model,accuracy,f1\nsmall,0.8,0.7\nlarge,0.9,0.8\n", "is an average"),
        (",q1,q2,q3\nours,1,0,1\ntheirs,0,0,1\n", "transpose=True"),
        ("", "is empty"),
        ("id,a,b\n", "no rows"),
        ("id,text\nq1,hello\nq2,there\n", "No column .* holds scores"),
        (b"%PDF-1.7", "a PDF"),
        (b"\x80\x04\x95\x05", "a pickle"),
        (bytes(range(256)), "not a table"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], "cut short"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, message, save, cells, any_size):
    with pytest.raises(InputError, match=message):
        cells(read_scores(save(text)))


def test_options_settle_what_is_number_with_some_mark(save, cells, any_size):
    path = save("id;a\nq1;1,234\nq2;2,500\n")
    assert cells(read_scores(path, decimal=",", lower_is_better=False)).ravel().tolist() == [1.234, 2.5]
    assert cells(read_scores(path, decimal=".", lower_is_better=False)).ravel().tolist() == [1234, 2500]
    path = save("0.1,0.2\n0.5,0.25\n0.3,0.75\n")
    assert [read_scores(path, header_row=row, candidates="*").shape[0] for row in (0, 1)] == [3, 2]
    assert read_scores(save("id,模型\nq1,1\n", encoding="gbk"), encoding="gbk").names == ("模型",)


def test_late_cells_are_not_forced_into_the_early_type(save, cells, any_size):
    lines = [f"q{k},1,0,true" for k in range(40)] + ["q40,0.5,300,false", "q41,NA,1,1"]
    table = read_scores(save("\n".join(["id,a,b,c", *lines])), score_range=(0, 300))
    np.testing.assert_array_equal(cells(table)[-2:], [[0.5, 300, 0], [np.nan, 1, 1]])


def test_ids_that_look_like_numbers_stay_apart(save, any_size):
    assert read_scores(save("id,a\n1.1,1\n1.10,0\n1.2,1\n")).shape == (3, 1)


def test_a_cell_is_placed_by_its_line(save, any_size):
    table = read_scores(save("Title\n\n" + CLEAN.replace("q3", "\nq3")))
    assert " 8 of " in table.place(3, 1)
    assert table.place(3, 1).endswith("(id 'q4'), column 'b'")


def test_transpose(save, cells):
    table = read_scores(save("model,q1,q2,q3\nours,1,0,1\ntheirs,0,0,1\n"), transpose=True)
    assert (table.names, list(table.ids)) == (("ours", "theirs"), ["q1", "q2", "q3"])
    assert cells(table).tolist() == [[1, 0], [0, 0], [1, 1]]


def test_open_files_archives_and_standard_input(save, cells, run):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("scores.csv", CLEAN)
    for source in (io.StringIO(CLEAN), save(packed.getvalue(), "scores.zip"), save(CLEAN, "a [1]*.csv")):
        assert cells(read_scores(source)).tolist() == SCORES
    assert (
        run("compare", "-", "--json", stdin=SEMICOLONS).stdout
        == run("compare", "-", "--json", stdin=CLEAN).stdout
        != ""
    )


def test_the_limit_on_unpacked_size(save, monkeypatch):
    monkeypatch.setattr("rademacher.readers.files.MAX_HELD_BYTES", 1000)
    with pytest.raises(InputError, match="once unpacked"):
        read_scores(save(gzip.compress(CLEAN.encode() * 100), "scores.csv.gz"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"delimiter": ",,"}, "one character"),
        ({"encoding": "rot13"}, "no text encoding"),
        ({"header_row": 99}, "no row 99"),
        ({"sheet": "x"}, "is no workbook"),
        ({"scorer": "x"}, "applies to evaluation logs"),
        ({"groups": "idd"}, "Did you mean 'id'"),
        ({"candidates": "a,c"}, "names 'c'"),
        ({"missing": "zero"}, "missing must be"),
    ],
)
def test_bad_options(options, message, save):
    with pytest.raises(InputError, match=message):
        read_scores(save(CLEAN), **options)


@pytest.mark.parametrize("text", ['5" disk', 'a "b', '"a" b'])
def test_stray_quotes_never_swallow_rows(text, save, any_size):
    lines = [f"q{k},{text if k in (30, 40) else 'plain'},{k % 2}" for k in range(60)]
    assert read_scores(save("\n".join(["id,note,a", *lines]).replace(",", "\t"))).shape == (60, 1)
    if not text.startswith('"'):
        assert read_scores(save("\n".join(["id,note,a", *lines]))).shape == (60, 1)


CELLS = st.sampled_from(
    ["0", "1", "0.5", "q1", "q2", "", "NA", "inf", "50%", "Total", "2024-01-31", "#", '"', "1,5"]
)
NAMES = st.sampled_from(["id", "model", "score", "a", "b", "date", "epoch", "0", ""])


@given(st.lists(NAMES, min_size=1, max_size=3), st.lists(st.lists(CELLS, max_size=3), max_size=5))
def test_any_text_gives_a_table_or_an_input_error(names, rows):
    try:
        table = read_scores(io.StringIO("\n".join(map(",".join, [names, *rows]))))
        height = table.shape[0]
    except InputError:
        return
    assert 1 <= height <= len(rows) + 1
    assert len(set(table.names)) == table.shape[1]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_late_thousands_point_among_decimal_commas(save, cells, any_size, encoding):
    rows = [f"ä{k}.100;{k},5;0,25" for k in range(40)]
    path = save("\n".join(["id;a;b", *rows, "ä40.100;1.234;0,75"]), encoding=encoding)
    assert cells(read_scores(path, candidates="a,b", lower_is_better=False))[-2:].tolist() == [
        [39.5, 0.25],
        [1234, 0.75],
    ]


def test_many_middling_files_are_read_as_each_is_alone(tmp_path):
    """Together they are worth the faster reader, which must see the same titles, marks and totals."""
    rng, paths = np.random.default_rng(0), [tmp_path / f"model{k}.csv" for k in range(12)]
    for path in paths:
        rows = [f"question-{k:06};{score:.3f}".replace(".", ",") for k, score in enumerate(rng.random(9000))]
        mean = np.mean([float(row[-5:].replace(",", ".")) for row in rows])
        path.write_text("\n".join(["Results", "", "id;score", *rows, f"Mean;{mean:.4f}".replace(".", ",")]))
    together = np.asarray(read_scores(paths))
    assert together.shape == (9000, 12)
    assert (together[:, 3] == np.asarray(read_scores(paths[3]))[:, 0]).all()
