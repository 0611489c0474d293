import json
import pickle

import jsonschema
import pytest

import mtd_abm as mtd
from mtd_abm.core import limits
from mtd_abm.scenario import bundled_scenarios
from mtd_abm.scenario.changes import parse_change
from mtd_abm.scenario.schema import json_schema
from tests.helpers import evaluate

PICKETS = bundled_scenarios()["pickets"].read_text()
BOMB = "a: &a [1, 1, 1, 1, 1, 1, 1, 1, 1]\n" + "".join(
    f"{name}: &{name} [{', '.join([f'*{last}'] * 9)}]\n"
    for last, name in zip("abcdefghi", "bcdefghij", strict=True)
)


@pytest.fixture
def loaded(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "mine.yaml").write_bytes(text.encode(encoding))
        return mtd.load(tmp_path / "mine.yaml")

    return load


@pytest.mark.parametrize(
    ("old", "new", "encoding"),
    [
        ("\n", "\r\n", "utf-8-sig"),
        ("\n", "\r\n", "utf-16"),
        ("radar", "Rådar Süd", "utf-8"),
        ("north", "no", "utf-8"),
        ("north", "1", "utf-8"),
        ("north", "2024-05-01", "utf-8"),
        ("description:", "description: #", "utf-8"),
        ("steps: 120", "steps: 0120", "utf-8"),
        ("pd: 0.4", "pd: 4e-1", "utf-8"),
        ("searchers:", "commands:\nreports:\nsearchers:", "utf-8"),
        ("{type: gaussian, pd: 0.6", "{<<: {type: gaussian, pd: 0.1}, pd: 0.6", "utf-8"),
        ("south: 1}", "south: 1, origin: 0}", "utf-8"),
    ],
)
def test_a_file_as_people_write_it(loaded, old, new, encoding):
    assert old in PICKETS
    result = evaluate(loaded(PICKETS.replace(old, new), encoding))
    assert result.p_detect.value == pytest.approx(0.605033, abs=1e-6)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("policy:", "polcy:", "searchers.radar.polcy: unknown key 'polcy'. Did you mean 'policy'?"),
        ("hold", "Hold", "searchers.radar.policy: unknown policy 'Hold'. Did you mean 'hold'?"),
        ("steps: 120", "steps: 0", "steps: should be at least 1, not 0"),
        ("steps: 120", "steps: true", "steps: should be a number, not true"),
        ("steps: 120", "steps: 1e9", "steps: should be at most 100,000"),
        ("version: 1", "version: 2", "version 2 needs a newer mtd_abm"),
        ("version: 1", "version: '1'", "write 1 without quotes"),
        ("version: 1", "stop_on: alarms", "Did you mean 'alarm'?"),
        ("pd: 0.4", "pd: 40", "sensor.pd: should be at most 1, not 40"),
        ("pd: 0.4", "pd: .nan", "sensor.pd: should be"),
        ("pd: 0.4", "pd: 0,4", "write decimals with a point"),
        ("pd: 0.4", "pd: 0.4, pd: 0.5", "sensor.pd: repeated key"),
        (", sigma: 2", "", "sensor.sigma: missing"),
        ("south: 1}", "south: -1}", "pattern.to.south: should be at least 0"),
        ("south: 1}", "suoth: 1}", "pattern.to.suoth: unknown port 'suoth'. Did you mean 'south'?"),
        ("north: 3, south: 1", "north: 0", "at least one weight"),
        ("from: origin", "from: origin, depart: [9, 2]", "[earliest, latest]"),
        ("[55, 4]", "[30, 20]", "world.ports.south: [30, 20] is on land"),
        ("[55, 4]", "[60, 4]", "world.ports.south: [60, 4] is off the map"),
        ("[55, 4]", "[-1, 4]", "is off the map"),
        ("[55, 4]", "[55]", "should be two whole numbers"),
        ("[38, 12]", "[24, 12]", "searchers.radar.start: [24, 12] is on land"),
        ("[60, 36]", "[1000000, 1000000]", "world.size: 1000000 x 1000000 is more than the limit"),
        ("[42, 0, 42, 9]", "[142, 0, 142, 9]", "world.obstacles.1: covers no cell"),
        ("[42, 0, 42, 9]", "[42, 0, 42]", "world.obstacles.1.rect: needs more than these 3"),
        ("policy: hold", "policy: [[1, 1], [25, 13]]", "policy.points.1: [25, 13] is on land"),
        ("policy: hold", "policy: !!python/name:os.system", "tags such as"),
        ("    policy: hold", "\tpolicy: hold", "not tabs"),
        ("radar:", "boat:", "searchers.boat: this name is already used in targets"),
    ],
)
def test_a_mistake_is_named_with_its_file_line_and_key(loaded, old, new, said):
    line = PICKETS[: PICKETS.index(old, PICKETS.index("version"))].count("\n") + 1
    with pytest.raises(mtd.InputError) as raised:
        loaded(PICKETS.replace(old, new, 1))
    assert f"mine.yaml, line {line}: " in str(raised.value)
    assert said in str(raised.value)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        (
            {"world.obstacles.1.rect": [42, 0, 42, 35]},
            "no route by water leads from origin to north",
        ),
        ({"targets.boat.actual.too": "south"}, "as changed: targets.boat.actual.too: unknown key"),
        ({"searchers.radar.believes.bot": {}}, "Did you mean 'boat'?"),
        ({"searchers.radar.believes.boat.to": "nowhere"}, "believes.boat.to: unknown port"),
        ({"searchers.radar.speed": "fast"}, "a number or 'any'"),
        ({"searchers.radar.start": None}, "start: missing"),
        ({"commands.hq.members": ["rader"]}, "Did you mean 'radar'?"),
        (
            {f"commands.{it}": {"members": ["radar"], "tasking": "joint"} for it in "ab"},
            "already tasked",
        ),
        ({"searchers.rader.speed": 2}, "did you mean 'radar'?"),
        ({"targets.boat.pattern.to": ["north", "south"]}, "{north: 1, south: 1}"),
        ({"searchers.radar.policy": [3, 4]}, "[[x, y], ...]"),
        ({"steps.more": 1}, "single value"),
        ({"world.obstacles.5": {}}, "no item '5'"),
        ({"world.map": "nowhere.png"}, "nowhere.png: no such file"),
        ({"targets": {}}, "at least 1"),
        ({"commands": {f"n{k}": {"members": []} for k in range(1001)}}, "limit of 1,000 agents"),
    ],
)
def test_keys_are_checked_against_the_map_and_each_other(changes, said):
    with pytest.raises(mtd.InputError) as raised:
        mtd.load("pickets", changes)
    assert said in str(raised.value)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "it is empty"),
        ("- 1\n", "should be keys and values"),
        (BOMB, "aliases counted in full"),
        ("a: &a [*a]", "inside its own anchor"),
        ("a: " + "[" * 500 + "]" * 500, "nested deeper"),
        ("#" * (limits.YAML_BYTES + 1), "larger than the limit"),
        ("a: 1\n---\nb: 2\n", "not valid YAML"),
    ],
    ids=lambda it: it[:20],
)
def test_a_file_that_is_no_scenario_is_refused(loaded, text, said):
    with pytest.raises(mtd.InputError, match=said):
        loaded(text)


def test_a_file_in_a_legacy_encoding_is_refused_and_not_misread(loaded):
    with pytest.raises(mtd.InputError, match="save it as UTF-8"):
        loaded(PICKETS.replace("radar", "Rådar"), "cp1252")


def test_overlays_replace_keys_whole_and_another_type_replaces_the_motion():
    case = mtd.load(
        "pickets", {"targets.boat.actual.to": {"south": 1}, "searchers.radar.believes.boat": "walk"}
    )
    assert case.compiled.targets["boat"].actual.destinations == ("south",)
    assert case.compiled.searchers["radar"].assumptions_about["boat"].assumed.destinations == (
        None,
    )
    assert case.compiled.searchers["lookout"].assumptions_about["boat"].assumed.destinations == (
        "north",
        "south",
    )


def test_a_change_reaches_into_a_bare_name_and_leaves_the_original_alone():
    line = mtd.load("line")
    changed = line.replace([parse_change("searchers.probe.sensor.pd=5e-1")])
    assert [it.settings.searchers["probe"].sensor.pd for it in (line, changed)] == [1, 0.5]


def test_a_change_to_an_alias_leaves_its_anchor_alone(loaded):
    text = PICKETS.replace("{type: gaussian, pd: 0.4", "&eye {type: gaussian, pd: 0.4")
    case = loaded(text.replace("{type: gaussian, pd: 0.6, sigma: 1}", "*eye"))
    searchers = case.replace({"searchers.lookout.sensor.pd": 0.9}).settings.searchers
    assert [it.sensor.pd for it in searchers.values()] == [0.4, 0.9]


def test_paths_are_relative_to_the_file_and_the_map_travels_with_the_scenario(loaded, tmp_path):
    (tmp_path / "sea.txt").write_text("..#\n...\n")
    case = loaded("steps: 1\nworld: {map: sea.txt}\ntargets: {boat: {pattern: walk}}")
    (tmp_path / "sea.txt").unlink()
    assert pickle.loads(pickle.dumps(case)).replace({"steps": 2}).world.water.sum() == 5


@pytest.mark.parametrize("name", bundled_scenarios())
def test_bundled_scenarios_fit_the_schema_and_survive_a_round_trip(name):
    case = mtd.load(name)
    resolved = json.loads(json.dumps(case.to_dict()))
    for data in (case.draft.data, resolved):
        jsonschema.validate(data, json_schema())
    assert mtd.Scenario(resolved).to_dict() == resolved


@pytest.mark.parametrize(
    "changes",
    [
        {"searchers.radar.sensor.pd": 2},
        {"searchers.radar.policy": "gredy"},
        {"targets.boat.actual.too": 1},
        {"world.hazards.0.cost": -1},
    ],
)
def test_the_schema_catches_mistakes_in_an_editor(changes):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(mtd.load("pickets").draft.changed(changes).data, json_schema())
