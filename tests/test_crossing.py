import contextlib

import pytest

import mtd_abm as mtd
from tests import crossing

SEEDS = range(30)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_scenario_runs_and_replays_or_is_refused_with_a_reason(seed, tmp_path):
    end = crossing.cross(seed, tmp_path, runs=40)
    assert end in ("exact", "ensemble", "conditional", "sampled") or end.startswith("refused: ")


def test_most_are_accepted_and_between_them_use_every_kind_of_component(tmp_path):
    crossing.load_components()
    accepted = []
    for seed in SEEDS:
        with contextlib.suppress(mtd.InputError):
            accepted.append(mtd.Scenario(crossing.Generator(seed, tmp_path).scenario()))
    assert len(accepted) >= 0.7 * len(SEEDS)
    used = {part.name for scenario in accepted for part in scenario.parts}
    assert used >= {
        "freeze",
        "nearest",
        "jammer",
        "bearing",
        "forgetting",
        "fuel_burnt",
        "lucky",
        "scripted",
    }


def test_every_registered_part_is_crossed():
    for kind, crossed in (
        (mtd.Motion, crossing.MOTIONS),
        (mtd.Sensor, crossing.SENSORS),
        (mtd.Policy, (*crossing.POLICIES, *crossing.RULES)),
        (mtd.Bias, crossing.BIASES),
    ):
        assert set(kind.registered()) == set(crossed)
