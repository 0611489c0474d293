"""Scenarios that are built from typed objects."""

import inspect

import numpy as np
import pytest

import mtd_abm as mtd
from mtd_abm.scenario import bundled_scenarios


def from_objects():
    water = np.ones((40, 20), bool)
    water[18:22, 12:] = False
    ports = {"cove": (0, 10), "quay": (39, 10)}
    return mtd.Scenario(
        step="5 min",
        steps="4 h",
        world=mtd.WorldSettings.from_array(
            water, cell="1 nmi", ports=ports, hazards=[mtd.Hazard(circle=(9, 9, "2 nmi"), cost=3)]
        ),
        targets={
            "boat": mtd.TargetSettings(
                pattern=mtd.Transit(origin="cove", to="quay", speed=("10 kn", "14 kn"))
            )
        },
        searchers={
            "cutter": mtd.SearcherSettings(
                start="quay",
                speed="12 kn",
                sensor=mtd.Gaussian(sigma="3 nmi", pd=0.5, per="10 min"),
                policy=mtd.Rbe(),
            )
        },
        commands={
            "hq": mtd.CommandSettings(
                members=["cutter"], delay="10 min", tasking=mtd.JointTasking()
            )
        },
    )


def test_units_and_real_defaults_are_converted_by_the_scenario():
    scenario = from_objects()
    cutter = scenario.settings.searchers["cutter"]
    assert (cutter.sensor.sigma, cutter.sensor.per, cutter.policy.look_ahead) == (3, 2, 6)
    assert scenario.settings.commands["hq"].delay == 2
    assert not scenario.world.water[20, 15]
    assert scenario.world.water[20, 5]


def test_yaml_is_the_saved_form_of_the_same_objects(tmp_path):
    from_objects().save(path := tmp_path / "saved.yaml")
    assert "sigma: 3 nmi" in path.read_text()
    loaded = mtd.load(path)
    assert loaded.to_dict() == from_objects().to_dict()
    sensor = loaded.settings.searchers["cutter"].sensor
    other = mtd.load("florida-straits", {"searchers.aircraft.sensor": sensor})
    assert other.settings.searchers["aircraft"].sensor.sigma == 1.5


@pytest.mark.parametrize("name", bundled_scenarios())
def test_a_bundled_scenario_survives_saving(tmp_path, name):
    mtd.load(name).save(tmp_path / "saved.yaml")
    assert mtd.load(tmp_path / "saved.yaml").to_dict() == mtd.load(name).to_dict()


def test_a_file_that_an_object_names_is_found_after_saving_and_travels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sea.txt").write_text("..#\n...\n")
    (tmp_path / "elsewhere").mkdir()
    scenario = mtd.Scenario(
        steps=3, world=mtd.WorldSettings(map="sea.txt"), targets={"boat": {"pattern": mtd.Walk()}}
    )
    assert list(scenario.files) == ["sea.txt"]
    scenario.save("elsewhere/saved.yaml")
    assert mtd.load("elsewhere/saved.yaml").world.water.sum() == 5


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"sigma": "3 kn"}, "sigma: 'kn' is a unit of speed"),
        ({"sigma": "3 nmi", "pd": 2}, "pd: should be at most 1"),
        ({"sigmas": 3}, "Did you mean 'sigma'"),
        ({"per": "10 min"}, "sigma: missing"),
    ],
)
def test_a_mistake_is_named_as_the_object_is_made(keys, said):
    with pytest.raises(mtd.InputError, match=f"Gaussian: .*{said}"):
        mtd.Gaussian(**keys)


def test_units_are_refused_on_a_plain_grid():
    with pytest.raises(mtd.InputError, match=r"sigma: '3 nmi' needs real units"):
        mtd.load("line", {"searchers.probe.sensor": mtd.Gaussian(sigma="3 nmi")})


def test_every_public_class_and_function_is_documented():
    for name in mtd.__all__:
        if inspect.isclass(value := getattr(mtd, name)) or inspect.isfunction(value):
            assert value.__doc__, name
        if inspect.isfunction(value):
            assert all(
                f"{argument}:" in value.__doc__ for argument in inspect.signature(value).parameters
            ), name
