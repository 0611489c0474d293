"""The Kalman filter that follows one vessel."""

import numpy as np
import pytest

from mtd_abm.estimation.tracker import Tracker
from mtd_abm.sensing.observation import Measurement
from tests.helpers import sea


def followed(times, places, error):
    seen = [Measurement(t, it.real, it.imag, error) for t, it in zip(times, places, strict=True)]
    tracker = Tracker.starting(seen[0], sea().world, usual_speed=2.0)
    for later in seen[1:]:
        tracker = tracker.updated(later)
    return tracker


def test_two_contacts_give_the_velocity_between_them():
    tracker = followed([1, 3], [5 + 5j, 9 + 3j], 0.1)
    assert (tracker.position, tracker.velocity) == pytest.approx((9 + 3j, 2 - 1j), abs=0.01)
    assert tracker.position_variance == pytest.approx(0.1**2, rel=0.01)
    assert tracker.at(5).position == pytest.approx(13 + 1j, abs=0.02)


def test_contacts_at_one_moment_are_averaged():
    tracker = followed([1] * 4, [5, 5.2, 4.9, 5.3], 0.4)
    assert (tracker.position, tracker.position_variance) == pytest.approx((5.1, 0.4**2 / 4))


def test_its_errors_are_within_what_it_states_and_less_than_one_contacts():
    rng, times, errors = np.random.default_rng(0), np.arange(12.0), []
    start, world = Measurement(0, 0, 0, 0.5), sea().world
    for _ in range(300):
        tracker = Tracker.starting(start, world, 2.0)
        for time in times[1:]:
            noise = rng.normal(0, 0.5, 2)
            tracker = tracker.updated(Measurement(time, 2 * time + noise[0], noise[1], 0.5))
        errors.append(tracker.state - [22, 0, 2, 0])
    ratios = np.mean(np.square(errors), axis=0) / np.diag(tracker.covariances)
    assert 0.25 < ratios.min() <= ratios.max() < 1.3
    assert tracker.position_variance < 0.6 * 0.5**2


@pytest.mark.parametrize("velocity", [2j, -2, 0])
def test_it_follows_a_turn_or_a_stop_within_three_contacts(velocity):
    times = np.arange(13.0)
    places = 2 * times.clip(max=9) + velocity * (times - 9).clip(0)
    tracker = followed(times, places + 0j, 0.1)
    assert (tracker.position, tracker.velocity) == pytest.approx((places[-1], velocity), abs=0.1)
