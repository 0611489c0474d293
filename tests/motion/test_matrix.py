import numpy as np
import pytest
from scipy import sparse

import mtd_abm as mtd
from tests.helpers import evaluate, scenario

ROWS = [[0.75, 0.25, 0], [0, 0.5, 0.5], [0, 0, 1]]


def time_to_far_end(**keys):
    boat = {"type": "matrix", "start": [0, 0], **keys}
    return evaluate(scenario((3, 1), boat, {"start": [2, 0]}, steps=300)).time_to_detect.value


def test_a_matrix_gives_the_passage_time_worked_out_by_hand():
    assert time_to_far_end(rows=ROWS) == pytest.approx(4 + 2)


def test_a_matrix_may_be_a_numpy_or_scipy_file(tmp_path):
    np.save(tmp_path / "m.npy", ROWS)
    sparse.save_npz(tmp_path / "m.npz", sparse.csr_array(ROWS))
    assert [time_to_far_end(file=tmp_path / name) for name in ("m.npy", "m.npz")] == pytest.approx(
        [6, 6]
    )


@pytest.mark.parametrize(
    "text",
    [
        "0.75,0.25,0\n0,0.5,0.5\n0,0,1",
        "\ufeff0,75;0,25;0\r\n0;0,5;0,5\r\n\r\n0;0;1\r\n;;\r\n",
        "Übergänge;;\n\nwest;middle;east\n0,75;0,25;0\n0;0,5;0,5\n0;0;1\n",
        "0.75\t0.25\t0\t\n0\t0.5\t0.5\t\n0\t0\t1\t\n",
        '"0,75", "0,25", 0\n0, "0,5", "0,5"\n0, 0, 1\n',
    ],
)
def test_a_csv_matrix_as_spreadsheets_save_it(tmp_path, text):
    (tmp_path / "m.csv").write_bytes(text.encode())
    assert time_to_far_end(file=tmp_path / "m.csv") == pytest.approx(6)


def test_the_target_is_gone_after_an_end():
    boat = {"type": "matrix", "start": [0, 0], "rows": ROWS, "ends": [[1, 0]]}
    assert evaluate(scenario((3, 1), boat, steps=300)).duration.value == pytest.approx(4)


@pytest.mark.parametrize(
    ("rows", "drawn", "said"),
    [
        (np.transpose(ROWS).tolist(), "...", "transpose"),
        ([[1, 0], [0, 1]], "...", "need 3 x 3"),
        ([[1, 0, 0], [0, 1]], "...", "as many"),
        (ROWS, ".#.", r"\[1, 0\] is on land"),
        ([[0, 0, 1], [0, 0, 0], [1, 0, 0]], ".#.", "crosses land"),
    ],
)
def test_a_bad_matrix_names_the_cause(rows, drawn, said):
    with pytest.raises(mtd.InputError, match=said):
        scenario(pattern={"type": "matrix", "rows": rows}, world={"drawing": drawn})


def test_a_pickle_in_a_matrix_file_is_never_run(tmp_path):
    np.save(tmp_path / "m.npy", np.array([{}], dtype=object))
    with pytest.raises(mtd.InputError, match="can't be read"):
        time_to_far_end(file=tmp_path / "m.npy")
