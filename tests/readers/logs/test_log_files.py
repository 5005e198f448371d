import json
import shutil
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from log_helpers import FIXTURES, frame, load, save

from rademacher import InputError
from rademacher.readers import json_files
from rademacher.readers.logs import is_log, read_logs

TEXT_LOGS = {
    next(FIXTURES.glob("lm-eval/distil*/samples_pick*")): {"metric": "acc"},
    next(FIXTURES.glob("inspect/epochs/*.json")): {},
    FIXTURES / "promptfoo" / "results.json": {"metric": "score"},
    FIXTURES / "swebench" / "org__weak.run1.json": {},
    FIXTURES / "deepeval" / "broken.json": {"metric": "Toxicity"},
}
each_log = pytest.mark.parametrize("source", TEXT_LOGS, ids=lambda path: path.relative_to(FIXTURES).parts[0])


def test_every_fixture_and_folder_is_a_log():
    tables = {"ragas", "mlflow", "langsmith"}  # known by their columns
    assert all(is_log(path) for path in FIXTURES.rglob("*") if tables.isdisjoint(path.parts))


@pytest.mark.parametrize(
    "text",
    [
        "",
        'doc_id,doc_hash,"resolved": []\n1,2,3',
        '{"doc_id": 1, "doc": "text", "a": 1}\n{"doc_id": 2, "doc": "more", "a": 0}',
        '{"id": [1, 2], "resolved": [1, 0]}',
        '{"status": "ok", "task": "a", "eval": 0.5}',
        '{"results": {"a": [1, 0], "b": [0, 0]}}',
        '[{"id": 1, "resolved": true}]',
    ],
)
def test_ordinary_tables_are_no_logs(tmp_path, text):
    for name in "a.json", "a.jsonl", "a.csv":
        (tmp_path / name).write_text(text)
    assert not any(map(is_log, [tmp_path, *tmp_path.iterdir(), tmp_path / "absent", "-"]))


@each_log
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_other_encodings_and_line_ends(source, tmp_path, encoding, newline):
    (tmp_path / source.name).write_text(f"\n{source.read_text()}\n\n", encoding, newline=newline)
    ours, original = (frame(read_logs([path], **TEXT_LOGS[source])) for path in (tmp_path, source))
    assert ours.drop("candidate").equals(original.drop("candidate"))


@each_log
def test_a_cut_file_is_refused_with_its_line(source, tmp_path):
    (tmp_path / source.name).write_bytes(source.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"line \d+, is not valid JSON"):
        read_logs([tmp_path], **TEXT_LOGS[source])


@each_log
def test_limits(source, monkeypatch):
    monkeypatch.setattr(json_files, "MAX_DOCUMENT_BYTES", 500)
    with pytest.raises(InputError, match="over the limit of 500"):
        read_logs([source], **TEXT_LOGS[source])


def test_one_tool_at_a_time(tmp_path):
    with pytest.raises(InputError, match="logs of one tool"):
        read_logs([FIXTURES])
    with pytest.raises(InputError, match="holds no evaluation log"):
        read_logs([FIXTURES / "swebench", tmp_path])


def test_a_file_is_read_once_however_it_is_reached(tmp_path):
    folder = shutil.copytree(FIXTURES / "swebench", tmp_path / "runs")
    (folder / "loop").symlink_to(tmp_path)
    assert frame(read_logs([folder, *folder.glob("*.json")])).equals(
        frame(read_logs([FIXTURES / "swebench"]))
    )


def places(value, depth=5):
    """Every container and key, taking only the first entry of a list."""
    keys = (
        list(value) if isinstance(value, dict) else range(len(value[:1])) if isinstance(value, list) else []
    )
    for key in keys if depth else ():
        yield value, key
        yield from places(value[key], depth - 1)


@each_log
@given(data=st.data())
def test_a_damaged_field_never_gives_a_traceback(source, tmp_path_factory, data):
    is_lines = source.suffix == ".jsonl"
    document = json.loads(source.read_text().splitlines()[0]) if is_lines else load(source)
    choices = list(places(document))
    container, key = choices[data.draw(st.integers(0, len(choices) - 1))]
    container[key] = data.draw(st.sampled_from([None, 10**400, "\ud800", [], [[1]], {"a": 1}, True]))
    path = save(tmp_path_factory.getbasetemp() / "damaged" / source.name, document)
    try:
        scores = read_logs([path], **TEXT_LOGS[source])
    except InputError as error:
        message = str(error)
    else:
        message = scores.notes[0]
    assert message.endswith(".")


@each_log
@pytest.mark.parametrize("sort", [sorted, lambda pairs: pairs[::-1]])
@pytest.mark.parametrize("number", [float, int])
def test_other_key_orders_and_spellings_of_numbers(source, tmp_path, sort, number):
    parts = source.read_text().splitlines() if source.suffix == ".jsonl" else [source.read_text()]
    resaved = (
        json.loads(part, object_pairs_hook=lambda pairs: dict(sort(pairs)), parse_int=number)
        for part in parts
    )
    (tmp_path / source.name.upper()).write_text("\n".join(map(json.dumps, resaved)))
    ours, original = (frame(read_logs([path], **TEXT_LOGS[source])) for path in (tmp_path, source))
    assert ours["id", "score"].equals(original["id", "score"])


def test_skipped_files_are_named(tmp_path):
    folder = shutil.copytree(FIXTURES / "swebench", tmp_path / "runs")
    (folder / "lost.json").touch()
    assert "lost.json" in read_logs([folder]).notes[-1]


def test_the_command_reads_logs(run):
    done = run("compare", FIXTURES / "inspect" / "epochs", "--json")
    result = json.loads(done.stdout)
    assert (done.exit_code, result["n"], result["winner"], result["score"]) == (0, 4, "mockllm/strong", 0.875)
    done = run("compare", FIXTURES / "inspect" / "epochs", FIXTURES / "inspect" / "errored")
    assert (done.exit_code, "--missing" in done.stderr) == (2, True)


def test_reading_needs_no_polars_which_hangs_after_a_fork(monkeypatch):
    monkeypatch.setitem(sys.modules, "polars", None)
    for source, choices in TEXT_LOGS.items():
        assert read_logs([source], **choices).frame.height >= 6
