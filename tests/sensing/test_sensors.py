import math

import pytest

from tests.helpers import evaluate, scenario, still, transit


def one_look(sensor, target, steps=1):
    return evaluate(
        scenario((20, 9), still(target), {"start": [2, 3], "sensor": sensor}, steps=steps)
    )


@pytest.mark.parametrize(
    ("sensor", "target", "chance"),
    [
        ({"type": "cell", "pd": 0.7}, [2, 3], 0.7),
        ("cell", [2, 4], 0),
        ({"type": "gaussian", "pd": 0.5, "sigma": 2}, [5, 7], 0.5 * math.exp(-25 / 8)),
        ({"type": "gaussian", "sigma": 2}, [12, 3], math.exp(-12.5)),
        ({"type": "gaussian", "sigma": 2}, [12, 4], 0),
        ({"type": "disc", "range": 5, "pd": 0.9}, [5, 7], 0.9),
        ({"type": "disc", "range": 5}, [6, 7], 0),
        ({"type": "disc", "range": 1e5}, [19, 8], 1),
        ({"type": "cell", "pd": 0.75, "per": 2}, [2, 3], 0.5),
    ],
)
def test_the_chance_of_one_look(sensor, target, chance):
    assert one_look(sensor, target).p_detect.value == pytest.approx(chance, abs=1e-14)


def test_false_alarms_come_only_from_an_empty_cell():
    noisy = {"type": "gaussian", "sigma": 0.1, "pd": 0, "pfa": 0.1}
    assert one_look(noisy, [9, 3], 10).figures["false_alarms"].value == pytest.approx(1)
    assert one_look(noisy, [2, 3], 10).figures["false_alarms"].value == 0


@pytest.mark.parametrize("boat_speed", [None, 0.4, 1, 2, 3, 7.5])
@pytest.mark.parametrize("probe_speed", [None, 0.4, 1, 2, 5])
@pytest.mark.parametrize("start", [28, 29])
def test_nothing_jumps_past_a_sensor_in_a_channel(boat_speed, probe_speed, start):
    probe = {"start": [start, 0], "speed": probe_speed, "policy": [[0, 0]]}
    result = evaluate(
        scenario((30, 1), transit([0, 0], [29, 0], speed=boat_speed), probe, steps=200)
    )
    # With no speed on either side, the papers' rule holds: neighbours can swap places unseen.
    swaps = boat_speed is None and probe_speed is None and start % 2
    assert result.p_detect.value == pytest.approx(0 if swaps else 1)


@pytest.mark.parametrize("speed", [0.5, 2, 4])
def test_exposure_is_the_time_within_range_whoever_moves(speed):
    sensor = {"type": "disc", "range": 4.5, "pd": 0.2}
    passing = {"start": [0, 0], "speed": speed, "sensor": sensor, "policy": [[40, 0]]}
    result = evaluate(scenario((41, 1), still([20, 0]), passing, steps=90))
    assert result.p_detect.value == pytest.approx(1 - 0.8 ** (9 / speed), rel=0.04)
    picket = {"start": [20, 0], "sensor": sensor}
    result = evaluate(scenario((41, 1), transit([0, 0], [40, 0], speed=speed), picket, steps=200))
    assert result.p_detect.value == pytest.approx(1 - 0.8 ** (9 / speed), rel=0.02)


def test_a_searcher_that_jumps_looks_only_where_it_lands():
    probe = {"start": [0, 0], "speed": "any", "policy": [[9, 0], [0, 0]]}
    assert evaluate(scenario((10, 1), still([5, 0]), probe)).p_detect.value == 0


@pytest.mark.parametrize("speed", [1, 1.3, 1.7, 2.3])
def test_a_moving_disc_sweeps_the_same_width_at_any_speed(speed):
    probe = {
        "start": [0, 10],
        "speed": speed,
        "sensor": {"type": "disc", "range": 2},
        "policy": [[40, 10]],
    }
    result = evaluate(scenario((41, 21), {"type": "walk", "stay": 1}, probe, steps=45))
    assert result.p_detect.value == pytest.approx(5 / 21)


def test_a_cell_sensor_on_a_diagonal_sees_no_cell_whose_corner_it_only_touches():
    probe = {"start": [0, 0], "speed": 1.3, "policy": [[4, 4]]}
    result = evaluate(scenario((5, 6), {"type": "walk", "stay": 1}, probe))
    assert result.p_detect.value == pytest.approx(5 / 30)
