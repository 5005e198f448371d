import json
import struct
import zipfile
import zlib

import pytest
from log_helpers import FIXTURES, frame, load, means, members, n_items, save

from rademacher import InputError
from rademacher.readers.files import zstd
from rademacher.readers.json_files import MAX_MEMBER_BYTES
from rademacher.readers.logs import read_logs

INSPECT = FIXTURES / "inspect"
ARCHIVE = next(INSPECT.glob("epochs/*.eval"))


@pytest.fixture
def log():
    return load(next(INSPECT.glob("epochs/*.json")))


def reported(path):
    header = members(path, "header.json")["header.json"] if path.suffix == ".eval" else load(path)
    return header["eval"]["model"], {score["name"]: score["metrics"] for score in header["results"]["scores"]}


def zstd_archive(path, name, frames, size, checksum):
    """zipfile stores the frames, and the directory is then made to say that they are zstd."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(name, frames)
    content = bytearray(path.read_bytes())
    entry = content.rindex(b"PK\x01\x02")
    struct.pack_into("<H", content, entry + 10, 93)
    struct.pack_into("<III", content, entry + 16, checksum, len(frames), size)
    path.write_bytes(content)
    return path


@pytest.mark.parametrize(
    "path",
    sorted(set(INSPECT.glob("*/*")) - set(INSPECT.glob("grouped/*"))),
    ids=lambda path: path.parent.name,
)
def test_means_are_the_tools_own(path):
    model, metrics = reported(path)
    scores = read_logs([path], scorer="match")
    assert means(scores) == {model: metrics["match"]["accuracy"]["value"]}
    assert (n_items(scores), scores.score_range) == (4, (0, 1))


def test_both_forms_pair_up_and_epochs_repeat_ids():
    assert {member.compress_type for member in zipfile.ZipFile(ARCHIVE).infolist()} == {93}
    scores = read_logs([INSPECT / "epochs"])
    assert (frame(scores).height, n_items(scores), len(means(scores))) == (16, 4, 2)
    assert set(frame(scores)["parity"]) == {"odd", "even"}


def test_deflate_reads_like_zstd(tmp_path):
    with zipfile.ZipFile(tmp_path / "old.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members(ARCHIVE, "header.json", "summaries.json").items():
            archive.writestr(name, json.dumps(member))
    assert frame(read_logs([tmp_path])).equals(frame(read_logs([ARCHIVE])))


def test_an_errored_sample_is_null():
    assert frame(read_logs([INSPECT / "errored"]))["score"].is_null().to_list() == [False, True, False, False]


@pytest.mark.parametrize(("key", "metric"), [("right", "accuracy"), ("brief", "mean")])
def test_a_score_with_parts(key, metric):
    model, metrics = reported(next(INSPECT.glob("scorers/*")))
    scores = read_logs([INSPECT / "scorers"], scorer="rubric", metric=key)
    assert means(scores) == {model: metrics[key][metric]["value"]}


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({}, "several scorers: 'match', 'includes', 'rubric' and 'length'"),
        ({"scorer": "rubric"}, "several metrics: 'right' and 'brief'"),
        ({"scorer": "length"}, "longest.* not a mean over rows"),
        ({"scorer": "match", "metric": "stderr"}, "not a mean over rows"),
        ({"scorer": "match", "metric": "f1"}, "no metric 'f1'"),
    ],
)
def test_choices_are_asked_for_or_refused(choices, message):
    with pytest.raises(InputError, match=message):
        read_logs([INSPECT / "scorers"], **choices)


def test_every_kind_of_value(log, tmp_path):
    values = ["C", "P", "N", "Yes", False, "0.25", 7, float("nan")]
    for sample, value in zip(
        sorted(log["samples"], key=lambda s: (s["id"], s["epoch"])), values, strict=True
    ):
        sample["scores"]["match"]["value"] = value
    log["results"] = None
    scores = read_logs([save(tmp_path / "a.json", log)])
    assert frame(scores)["score"].to_list() == [1, 0.5, 0, 1, 0, 0.25, 7, None]
    assert scores.score_range is None
    log["samples"][0]["scores"]["match"]["value"] = "great"
    with pytest.raises(InputError, match=r"sample \d in .*'great'"):
        read_logs([save(tmp_path / "a.json", log)])


def test_values_that_the_task_converts_itself_are_refused(log, tmp_path):
    log["results"]["scores"][0]["metrics"]["accuracy"] |= {"params": {"to_float": "mine"}, "value": 0.123}
    with pytest.raises(InputError, match=r"reports 0\.123, and its 4 rows average 0\.5"):
        read_logs([save(tmp_path / "a.json", log)])


def test_logs_of_one_model_are_told_apart(log, tmp_path):
    for style in "plain", "cot":
        log["eval"] |= {"task_id": style, "task_args": {"style": style}}
        save(tmp_path / f"{style}.json", log)
    assert set(means(read_logs([tmp_path]))) == {"mockllm/weak [style=plain]", "mockllm/weak [style=cot]"}


def test_copies_and_failed_tries_are_no_candidates(log, tmp_path):
    failed = save(
        tmp_path / "z.json", {**log, "status": "error", "results": None, "samples": log["samples"][:1]}
    )
    assert frame(read_logs([failed]))["score"].null_count() == 3
    save(tmp_path / "a.json", log)
    save(tmp_path / "b.json", log)
    save(tmp_path / "logs.json", {"a.json": log})  # the index of an eval set
    scores = read_logs([tmp_path])
    assert (frame(scores).height, list(means(scores))) == (8, ["mockllm/weak"])


def test_shuffled_ids_are_refused_and_reworded_inputs_are_not(log, tmp_path):
    for sample in log["samples"]:
        sample["input"] = [
            {"role": "user", "content": [{"type": "text", "text": f"Please {sample['input']}"}]}
        ]
    assert n_items(read_logs([ARCHIVE, save(tmp_path / "a.json", log)])) == 4
    for sample in log["samples"]:
        sample["id"] = 5 - sample["id"]
    with pytest.raises(InputError, match="shuffle"):
        read_logs([ARCHIVE, save(tmp_path / "a.json", log)])


def test_a_member_of_several_frames(tmp_path):
    frames = zstd.compress(b"[1,") + zstd.compress(b"2]")
    path = zstd_archive(tmp_path / "a.eval", "x", frames, 5, zlib.crc32(b"[1,2]"))
    assert members(path, "x") == {"x": [1, 2]}


@pytest.mark.parametrize(
    ("stated", "message"), [(MAX_MEMBER_BYTES + 1, "decompressed.*limit"), (9, "damaged")]
)
def test_a_member_that_expands_to_ten_gigabytes(tmp_path, stated, message):
    path = zstd_archive(tmp_path / "a.eval", "header.json", zstd.compress(bytes(10**7)) * 1000, stated, 0)
    with pytest.raises(InputError, match=message):
        read_logs([path])


def test_cut_and_unfinished_archives(tmp_path):
    path = tmp_path / "a.eval"
    path.write_bytes(ARCHIVE.read_bytes()[:-100])
    with pytest.raises(InputError, match="damaged"):
        read_logs([path])
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("_journal/start.json", "{}")
    with pytest.raises(InputError, match="not a finished"):
        read_logs([path])


def test_published_logs(real_data):
    folder = real_data / "logs" / "inspect"
    for path in folder.iterdir():
        model, metrics = reported(path)
        if metrics:
            [accuracy] = [entry["accuracy"]["value"] for entry in metrics.values()]
            assert means(read_logs([path])) == {model: pytest.approx(accuracy)}
    with pytest.raises(InputError, match="inspect score"):
        read_logs([folder])
