"""A table that was read can be sent to another process."""

import pickle

from rademacher import compare, read_scores


def test_filled_and_rescaled_scores_survive_pickling(tmp_path):
    file = tmp_path / "scores.csv"
    file.write_text("id,a,b\nq1,7%,50%\nq2,,60%\nq3,83%,100%\n")
    table = pickle.loads(pickle.dumps(read_scores(file, missing="worst", score_range=(0, 100))))
    assert [candidate.score for candidate in compare(table).candidates] == [70, 30]
