"""Workbooks, Parquet, JSON, arrays, several files, and typed frames."""

import json
import multiprocessing

import numpy as np
import openpyxl
import pandas as pd
import pytest

from rademacher import InputError, read_scores
from rademacher.data.column import as_columns
from rademacher.readers.frames import read_frame
from rademacher.tables.sources import as_score_table

FRAME = pd.DataFrame({"id": ["q1", "q2", "q3"], "a": [True, False, True], "b": [0.5, 1.25e-12, 1]})
SCORES = [[1, 0.5], [0, 1.25e-12], [1, 1]]
WRITERS = {
    "scores.xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1),
    "scores.parquet": lambda path: FRAME.to_parquet(path),
    "indexed.parquet": lambda path: (
        FRAME.assign(id=[1.5, 0.5, 0.25]).set_index("id").rename_axis("x").to_parquet(path)
    ),
    "misnamed.csv": lambda path: FRAME.to_parquet(path),
    "scores.feather": lambda path: FRAME.to_feather(path),
    "scores.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True, double_precision=15),
    "records.json": lambda path: FRAME.to_json(path, orient="records", indent=2, double_precision=15),
    "columns.json": lambda path: FRAME.to_json(path, double_precision=15),
    "split.json": lambda path: FRAME.to_json(path, orient="split", double_precision=15),
    "lists.json": lambda path: path.write_text(json.dumps(FRAME.to_dict("list"))),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_table(name, tmp_path, cells):
    WRITERS[name](tmp_path / name)
    table = read_scores(tmp_path / name)
    assert (table.names, cells(table).tolist()) == (("a", "b"), SCORES)
    a, b = as_columns(read_frame(tmp_path / name), ["a", "b"])
    assert (a.levels, b.values.tolist()) == ((False, True), FRAME.b.tolist())


@pytest.mark.parametrize("name", ["scores.xlsx", "scores.parquet", "scores.feather", "scores.jsonl"])
def test_a_file_cut_short(name, tmp_path):
    WRITERS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:-12])
    with pytest.raises(InputError, match=r"cut short|Line 3 "):
        read_scores(path)


def typed(path):
    """Each column of a file as the calls that take features see it."""

    def cells(column):
        values = column.values.tolist()
        return (
            [None if v != v else v for v in values]
            if column.levels is None
            else [(*column.levels, None)[v] for v in values]
        )

    return {column.name: cells(column) for column in as_columns(read_frame(path))}


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_sheets(tmp_path):
    rows = [["id", 0.1, 10], [1, 1, 0], [2, 0, 1], [3, 1, 1], [], ["Average", 0.67, 0.67]]
    table = read_scores(workbook(tmp_path / "one.xlsx", notes=[["Read me"]], data=rows))
    assert (table.names, list(table.ids)) == (("0.1", "10"), [1, 2, 3])
    path = workbook(tmp_path / "two.xlsx", dev=rows, test=rows[:4])
    with pytest.raises(InputError, match="'dev', 'test'"):
        read_scores(path)
    assert read_scores(path, sheet="Test").shape == read_scores(path, sheet="2").shape == (3, 2)


def test_late_text_in_a_workbook_is_not_lost(tmp_path):
    rows = [["id", "a"], *([k, 1] for k in range(1200)), [1200, "l"]]
    with pytest.raises(InputError, match=r"row 1202 .* holds 'l'"):
        read_scores(workbook(tmp_path / "late.xlsx", data=rows))


def test_a_stray_cell_far_away_is_refused_before_it_is_loaded(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "id", 1
    book.save(tmp_path / "stray.xlsx")
    with pytest.raises(InputError, match="XFD1048576"):
        read_scores(tmp_path / "stray.xlsx")


def test_nested_json(save):
    lines = [json.dumps({"id": k, "tags": ["x"], "scores": {"a": k % 2, "b": 1}}) for k in range(3)]
    assert read_scores(save("\n".join(lines), "scores.jsonl")).names == ("scores.a", "scores.b")


def test_half_an_emoji(save):
    assert typed(save('{"reply": "hi \\ud83d", "a": 1}', "scores.jsonl"))["reply"][0].startswith("hi ")


def test_arrays_are_never_unpickled(tmp_path, cells):
    np.save(tmp_path / "plain.npy", SCORES)
    assert cells(read_scores(tmp_path / "plain.npy")).tolist() == SCORES
    np.save(tmp_path / "objects.npy", np.array([{}]))
    with pytest.raises(InputError, match="array of numbers"):
        read_scores(tmp_path / "objects.npy")


def test_one_file_a_candidate_is_joined_by_id(save, cells, tmp_path):
    save("id,repo,correct,latency\n1,x,1,3.5\n2,y,0,1.5\n3,y,1,2\n", "runs/small.csv")
    save(
        "".join(json.dumps({"id": k, "repo": "xyy"[k - 1], "correct": k == 2}) + "\n" for k in (3, 2, 1)),
        "runs/big.jsonl",
    )
    save("not a table", "runs/README.md")
    table = read_scores(tmp_path / "runs")
    assert (table.names, list(table.ids)) == (("big", "small"), ["3", "2", "1"])
    assert cells(table).tolist() == [[0, 1], [1, 0], [0, 1]]
    assert list(as_score_table(table, groups="repo").groups) == ["y", "y", "x"]
    assert read_scores(tmp_path / "runs" / "*.*s*", exclude="big").names == ("small",)


@pytest.mark.parametrize(
    ("files", "names", "n"),
    [
        ({"x/out.csv": "id,acc\n1,1\n", "y/out.csv": "id,acc\n1,0\n"}, ("x", "y"), 1),
        ({"x.csv": "id,bleu\n1,1\n", "y.csv": "id,bleu\n1,0\n"}, ("x", "y"), 1),
        ({"x.csv": "id,a,b\n1,1,0\n", "y.csv": "id,c\n1,0\n"}, ("a", "b", "c"), 1),
        ({"x.csv": "id,a,b\n1,1,0\n", "y.csv": "id,a,b\n2,0,1\n"}, ("a", "b"), 2),
        ({"x.csv": "id,model,score\n1,m,1\n", "y.csv": "id,model,score\n1,m,0\n"}, ("x", "y"), 1),
        ({"x.csv": "id,model,score\n1,m,1\n", "y.csv": "id,model,score\n1,k,0\n"}, ("m", "k"), 1),
        ({"x.csv": "score\n1\n0\n", "y.csv": "score\n0\n0\n"}, ("x", "y"), 2),
    ],
)
def test_how_several_files_are_named(files, names, n, save):
    table = read_scores([save(text, name) for name, text in files.items()])
    assert (table.names, table.shape[0]) == (names, n)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["id,a,b\n1,1,0\n", "id,a,b\n1,0,1\n"], "Several columns could hold the score"),
        (["score\n1\n0\n", "score\n1\n"], "No column is named as the example"),
        (["id,score\n1,1\n2,1\n", "id,score\n1,0\n2,inf\n"], r"line 3 of .*1\.csv"),
    ],
)
def test_files_that_cannot_be_joined(texts, message, save):
    with pytest.raises(InputError, match=message):
        as_score_table(read_scores(*(save(text, f"{k}.csv") for k, text in enumerate(texts))))


def test_dates_match_across_spellings(save):
    table = read_scores(
        save("date,a\n2024-01-30,1\n2024-01-31,2\n", "a.csv"),
        save("date,b\n30.01.2024,1\n31.01.2024,2\n", "b.csv"),
        lower_is_better=False,
    )
    assert table.dates.astype("datetime64[D]").astype(str).tolist() == ["2024-01-30", "2024-01-31"]


def test_logs_go_down_the_same_path(real_data, cells):
    table = read_scores(sorted((real_data / "logs" / "lm-eval").glob("*gpt2")))
    assert (table.shape, sorted(cells(table).mean(axis=0)), table.score_range) == (
        (20, 2),
        [0.6, 0.8],
        (0, 1),
    )


def test_absent_sources(tmp_path):
    for source, message in [
        (tmp_path / "x.csv", "no file"),
        (tmp_path, "holds no table"),
        ([], "No file"),
        (FRAME, "a path"),
    ]:
        with pytest.raises(InputError, match=message):
            read_scores(source)


def _shapes(paths, answers):
    answers.put([read_scores(path).shape for path in paths])


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork here")
def test_reading_after_a_fork(tmp_path, monkeypatch):
    monkeypatch.setattr("rademacher.readers.tables.formats.SMALL_BYTES", 0)
    paths = [tmp_path / name for name in ("scores.xlsx", "scores.parquet", "scores.feather", "scores.csv")]
    for path in paths:
        WRITERS.get(path.name, FRAME.to_csv)(path)
        read_scores(path)
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    context.Process(target=_shapes, args=(paths, answers), daemon=True).start()
    assert answers.get(timeout=20) == [(3, 2)] * len(paths)


def test_a_frame_has_the_types_of_its_cells(save, any_size):
    text = ";zip;size;kind;ok;seen;count\n0;01067;1,5;none;TRUE;yes;1\n1;80331;NA;NA;false;no;\n2;10115;25%;;;no;3\n"
    columns = typed(save(text))
    assert columns == {
        "": [0, 1, 2],
        "zip": ["01067", "80331", "10115"],
        "size": [1.5, None, 0.25],
        "kind": ["none", "NA", None],
        "ok": [True, False, None],
        "seen": ["yes", "no", "no"],
        "count": [1, None, 3],
    }
    assert type(columns[""][0]) is int


def test_a_typo_does_not_turn_a_measurement_into_categories(save, any_size):
    with pytest.raises(InputError, match=r"22 of .* holds '2O'"):
        typed(save("\n".join(["size", *map(str, range(20)), "2O"])))


def test_a_frame_of_many_texts_and_a_nan(save, any_size):
    columns = typed(save("\n".join(["who,x", *(f"p{k} ,0.5" for k in range(150)), ",1", "last,nan"])))
    rows = list(zip(*columns.values(), strict=True))
    assert (rows[0], rows[-2], rows[-1]) == (("p0", 0.5), (None, 1), ("last", None))


def test_a_row_of_means_below_json_lines(save, any_size):
    rows = [*({"id": f"q{k}", "a": k % 2, "b": 1} for k in range(8)), {"id": "mean", "a": 0.5, "b": 1}]
    path = save("\n".join(map(json.dumps, rows)), "scores.jsonl")
    assert read_scores(path).shape[0] == read_frame(path).height == 8
