import pytest

import mtd_abm as mtd
from tests import crossing


@pytest.mark.parametrize("seed", range(24))
def test_a_random_scenario_runs_and_replays_or_is_refused_with_a_reason(seed, tmp_path):
    end = crossing.cross(seed, tmp_path, runs=40)
    assert end in ("exact", "ensemble", "conditional", "sampled") or end.startswith("refused: ")


def test_every_registered_part_is_crossed():
    for kind, crossed in (
        (mtd.Motion, crossing.MOTIONS),
        (mtd.Sensor, crossing.SENSORS),
        (mtd.Policy, crossing.POLICIES),
        (mtd.Bias, crossing.BIASES),
    ):
        assert set(kind.registered()) == set(crossed)
