"""Random encounters, against a plain simulation in miles and hours that shares no code."""

import numpy as np
import pytest

from tests.helpers import away, evaluate, sea, transit

HOURS, TICK, BOATS = 4, 4 / 3600, 1500


def along(points, distances):
    """Places are complex numbers: miles north, and miles east."""
    lengths = np.append(0, np.abs(np.diff(points)).cumsum())
    return np.interp(distances, lengths, points)


def random_sensor(kind, knots, rng):
    """Its keys, and its rate for each hour at a distance."""
    size, pd, minutes = rng.uniform(0.5, 3), rng.uniform(0.2, 0.8), int(rng.choice([3, 10, 30]))
    chance = {"pd": pd, "per": f"{minutes} min"}
    if kind == "disc":
        keys = {"type": "disc", "range": f"{size} nmi", **chance}
        return keys, lambda d: (d <= size) * -np.log(1 - pd) * 60 / minutes
    if kind == "gaussian":
        keys = {"type": "gaussian", "sigma": f"{size} nmi", **chance}
        return keys, lambda d: -np.log(1 - pd * np.exp(-0.5 * (d / size) ** 2)) * 60 / minutes
    keys = {"type": "sweep", "width": f"{size} nmi", "law": kind}
    if kind == "definite":
        return keys, lambda d: (d <= size / 2) * 1e9
    return keys, lambda d: size**2 * knots / (8 * np.pi * d**3)


def simulated(route, speeds, latest, path, knots, rate):
    rank = np.arange(BOATS) + 0.5
    departs, boat_knots = latest * rank / BOATS, np.interp(rank * 0.618034 % 1, [0, 1], speeds)
    exposure = np.zeros(BOATS)
    for time in np.arange(TICK / 2, HOURS, TICK):
        sailed = (time - departs) * boat_knots
        at_sea = (sailed >= 0) & (sailed <= abs(route[1] - route[0]))
        exposure += at_sea * rate(abs(along(route, sailed) - along(path, time * knots))) * TICK
    return 1 - np.exp(-exposure).mean()


@pytest.mark.parametrize("kind", ["disc", "gaussian", "inverse_cube", "definite"])
@pytest.mark.parametrize("seed", range(5))
def test_the_chance_of_detection_on_any_heading_latitude_cell_and_step(seed, kind):
    rng = np.random.default_rng([seed, len(kind), ord(kind[0])])
    lat, lon = rng.uniform(-70, 70), rng.choice([rng.uniform(-170, 170), 179.9])
    heading, crossing = np.exp(2j * np.pi * rng.random(2))
    slowest, knots, latest = rng.uniform(6, 20), rng.uniform(6, 25), rng.uniform(0.5, 1.5)
    speeds = slowest, slowest * rng.uniform(1, 1.4)
    route = np.array([-12, 15]) * heading
    meeting = latest / 2 + 12 / np.mean(speeds)
    path = np.array([-min(meeting * knots, 30) * crossing, 0, 10 * np.exp(6j * rng.random())])
    sensor, rate = random_sensor(kind, knots, rng)

    def place(point):
        return away(np.degrees(np.angle(point)), abs(point), {"lat": lat, "lon": lon})

    half = 0.6 / np.cos(np.radians(lat))
    region = {"west": lon - half, "east": lon + half, "south": lat - 0.6, "north": lat + 0.6}
    boat = transit(
        *map(place, route),
        speed=[f"{speed} kn" for speed in speeds],
        depart=["0 h", f"{latest} h"],
        spread=0,
    )
    start, *waypoints = map(place, path)
    case = sea(
        boat,
        {"start": start, "speed": f"{knots} kn", "sensor": sensor, "policy": waypoints},
        {"region": region, "cell": f"{rng.choice([0.5, 1, 3, 6])} nmi"},
        step=f"{rng.choice([5, 12, 30, 60])} min",
        steps=f"{HOURS} h",
    )
    result = evaluate(case)
    assert result.method == "ensemble"
    expected = simulated(route, speeds, latest, path, knots, rate)
    assert result.p_detect.value == pytest.approx(expected, abs=0.02)
