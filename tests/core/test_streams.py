import numpy as np

from mtd_abm.core.streams import Streams, pick


def test_a_stream_depends_on_its_key_and_not_on_the_order_of_use():
    one, other = Streams(3, 7), Streams(3, 7)
    other["boat", "motion"].random(10)
    assert one["probe", "policy"].random() == other["probe", "policy"].random()


def test_seeds_runs_and_names_all_give_other_streams():
    keys = [
        (1, 0, "a", "b"),
        (0, 1, "a", "b"),
        (1, 0, "b", "a"),
        (1, 0, "ab", ""),
        (10, 0, "a", "b"),
    ]
    assert len({Streams(seed, run)[name, use].random() for seed, run, name, use in keys}) == 5


def test_a_weight_of_zero_is_never_picked():
    weights = np.array([0, 0.1, 0, 0.2, 0])
    assert [pick(weights, uniform) for uniform in (0, 0.3, 0.34, 1 - 2**-53)] == [1, 1, 3, 3]
