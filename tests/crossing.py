"""Seeded random scenarios that cross every kind of part and key.

The tests try a few dozen. `python -m tests.crossing FIRST LAST` tries any range of seeds.
"""

import json
import pickle
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

import numpy as np

import mtd_abm as mtd
from mtd_abm.evaluation.method import choose_method
from mtd_abm.testing.contract import _verify_scenario
from tests.helpers import MIDDLE

SENSORS = {"cell": {}, "gaussian": {"sigma": 0.9}, "disc": {"range": 1.6}, "sweep": {"width": 1.2}}
BIASES = {
    "weighting": {"misses": 0.5, "reports": 2, "contacts": 0.7},
    "confirmation": {},
    "values": {"ports": {"b": 3}},
    "risk_aversion": {},
    "loss_aversion": {"ports": ["c"]},
    "doubt": {"after": 0.2, "later": 2},
}
AREA = {"spacing": 1.5, "length": 5, "width": 3, "heading": 40}
POLICIES = {
    **{name: {} for name in ("hold", "random", "greedy", "bps", "epsilon_greedy")},
    "rbe": {"look_ahead": 2},
    "planner": {"effort": 0},
    "waypoints": {"points": ["a", "c"], "loop": True},
    "expanding_square": {"spacing": 1.5},
    "sector": {"radius": 2},
    "parallel_track": AREA,
    "creeping_line": AREA,
    "track_line": {"along": ["a", "b"], "spacing": 1},
    "barrier": {"between": ["b", "c"]},
    "follow": {},
}
CENTRED = ("expanding_square", "sector", "parallel_track", "creeping_line")
RULES = ("refuel", "standby", "pursue", "obey", "evade")
"""Their keys bring these in."""
EXAMPLES = Path(__file__).parents[1] / "examples"
BEGINS = "2026-01-01 06:00"
FORBIDDEN = [6, 3, 7, 4]
MOTIONS = ("transit", "walk", "station", "drift", "matrix", "learned", "recorded")


class Generator:
    def __init__(self, seed, folder):
        self.rng, self.folder = np.random.default_rng(seed), Path(folder)
        self.real = self.sometimes(0.55)
        self.charted = self.real and self.sometimes(0.7)
        self.stop_on = self.one_of("detection", "detection", "detection", "alarm", "intercept")
        self.size = (11, 12) if self.real else self.one_of((11, 7), (8, 12), (12, 1))
        (width, height), self.searchers = self.size, ["one", "two"][: self.one_of(1, 2, 2)]
        self.ports = {"a": [0, height // 2], "b": [width - 1, height - 1], "c": [width - 3, 0]}
        self.island = height > 1 and self.sometimes(0.6)

    def one_of(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def sometimes(self, chance):
        return bool(self.rng.random() < chance)

    def some(self, chance, **keys):
        return {key: value for key, value in keys.items() if self.sometimes(chance)}

    def saved(self, content):
        path = self.folder / f"{self.rng.integers(10**9)}.json"
        path.write_text(json.dumps(content))
        return str(path)

    def scenario(self):
        targets = {name: self.target(name) for name in ["boat", "skiff"][: 1 + self.sometimes(0.2)]}
        commands = {"hq": self.node()} if self.sometimes(0.7) else {}
        data = {
            "steps": self.one_of(6, 12),
            "stop_on": self.stop_on,
            "world": self.world(),
            "targets": targets,
            "searchers": {name: self.searcher(name, commands) for name in self.searchers},
            "commands": commands,
            "reports": {f"tip {k}": self.report(targets) for k in range(self.one_of(0, 0, 1, 2))},
            **self.some(0.15, memory=1),
            **self.some(0.06, campaign={"encounters": 2, "debrief": self.sometimes(0.5)}),
        }
        if len(self.searchers) > 1 and self.sometimes(0.3):
            data["links"] = {"radio": {"between": self.searchers, **self.link()}}
        if targets["boat"].get("evades") and self.sometimes(0.5):
            lookout = {"members": ["boat"], "at": "b", "sensor": self.sensor(), **self.link()}
            data["commands"] = commands | {
                "lookout": lookout | self.some(0.3, tasking="destination")
            }
        if self.sometimes(0.6):
            data = self.with_components(data)
        if not self.real:
            return data
        clock = {"step": self.one_of("10 min", "10 min", "3 min", "1 h"), "begins": BEGINS}
        return data | clock | self.some(0.2, flown={"earlier": self.flown()})

    def with_components(self, data):
        """The examples stand in for users' own."""
        boat, node = data["targets"]["boat"], data["commands"].get("hq")
        bearing = {"type": "bearing", "station": "c", "error": 20}
        tip = {"to": "one", "about": "boat", "says": self.one_of(bearing, "position")}
        if self.sometimes(0.3):
            boat |= {
                "policy": self.one_of({"type": "freeze", "wait": 2}, ["c", "b"], "random"),
                "sensor": self.sensor(),
            }
        for agent in (boat, *data["searchers"].values()):
            agent |= self.some(0.15, updaters={"type": "forgetting", "half_life": 3})
        data["searchers"]["one"] |= self.some(0.15, rules={"type": "evade", "look_ahead": 2})
        if node:
            node |= self.some(
                0.5, tasking="nearest", effects={"type": "jammer", "at": "b", "reach": 4}
            )
        data["reports"] |= self.some(
            0.2, intercept=tip | {"step": 2, "says": bearing, "trust": 0.8}
        )
        data |= self.some(0.5 if self.stop_on == "intercept" else 0.2, stop_on="lucky")
        actions = {
            "set": self.one_of(
                {"searchers.one.sensor": self.sensor()},
                {"searchers.one.policy": "greedy"},
                {"searchers.one.believes.boat": self.motion()},
                {"targets.boat.actual": self.motion("transit")},
                {"targets.boat.policy": "hold"},
                {"world.hazards": [{"circle": [6, 0, 2], "cost": 9}]},
                *[{"commands.hq.tasking": "joint", "commands.hq.delay": 1}] * bool(node),
            ),
            "add": self.one_of(
                {"searchers": {"late": self.searcher("late", {})}},
                {"targets": {"runner": {"pattern": self.motion(self.one_of("transit", "walk"))}}},
            ),
            "remove": self.one_of(*self.searchers, *data["targets"], *data["commands"]),
            "report": tip,
            **({"cut": "hq", "restore": "hq"} if node else {}),
        }
        causes = [
            {"at": 2},
            {"at": 4, "every": 3},
            {"when": "contact"},
            {"when": "departure", "after": 1},
        ]
        events = {key: {key: action, **self.one_of(*causes)} for key, action in actions.items()}
        return data | {"events": self.some(0.2, **events)} | self.some(0.3, metrics="fuel_burnt")

    def flown(self):
        kind = self.one_of("expanding_square", "sector", "parallel_track", "barrier")
        track = self.one_of(["a", "c"], {"type": kind, **POLICIES[kind]})
        return {"track": track, "speed": 3, "sensor": self.sensor(), "ago": 6} | self.some(
            0.3, lasted=4
        )

    def world(self):
        region = {"west": -40.1, "south": 29.905, "east": -39.9, "north": 30.095}
        hazard = {"circle": [6, 0, 2], "cost": self.one_of(0.5, 6)}
        return {
            **({"region": region, "land": "none"} if self.charted else {"size": self.size}),
            **({"cell": "1 nmi"} if self.real else {}),
            "ports": self.ports,
            "obstacles": [{"rect": [3, 2, 4, 4]}] * self.island,
            **self.some(0.25, hazards=[hazard | self.some(0.3, velocity=[0, 0.5], during=[2, 5])]),
        }

    def speed(self, *more):
        return self.one_of(0.6, 1.8, *[None, None] * (not self.real), *more)

    def motion(self, kind=None):
        kinds = MOTIONS if self.charted else MOTIONS[:5]
        kind = kind or self.one_of("transit", "transit", *kinds)
        timing = {"speed": self.speed([0.6, 1.8]), **self.some(0.4, depart=[1, 3])}
        return {"type": kind, **getattr(self, kind)(timing)}

    def transit(self, timing):
        detours = self.some(0.12, via=["c"], feint={"towards": "b"}, moves=4)
        detours |= self.some(0.15, exposed_in_port=True, avoids=[{"circle": [6, 6, 2], "cost": 4}])
        spread = self.some(0.3 * bool(timing["speed"] and "moves" not in detours), spread=1)
        return {"from": "a", "to": {"b": 2, "c": 1}, **timing, **detours, **spread}

    def walk(self, timing):
        return timing | self.some(0.4, start="a", walls="spread", stay=0.5, moves=4, spell=2.5)

    def station(self, timing):
        return timing | {"around": "c"}

    def drift(self, timing):
        weather = {"current": {"speed": 0.4, "towards": 80}, "wind": {"speed": 5, "from": 200}}
        keys = self.some(0.4, error=0.6, spread=0.4, divergence=30, leeway_error=0.2, strands=False)
        keys |= self.some(0.3, ago=4, time_error=2)
        if self.real and self.sometimes(0.4):
            keys = {
                key: it for key, it in keys.items() if key not in ("divergence", "leeway_error")
            }
            keys["object"] = self.one_of("PIW-1", "SAILBOAT-1", {"downwind": [3, 1, 5]})
        return {"last_known": [2, min(5, self.size[1] - 1)], **weather, **keys}

    def matrix(self, timing):
        cells = self.size[0] * self.size[1]
        rows = np.eye(cells)
        rows[: self.size[1]] = (rows + np.eye(cells, k=self.size[1]))[: self.size[1]] / 2
        return {"rows": rows.tolist(), "start": "a", **timing}

    def learned(self, timing):
        return {"file": self.logbook(), **self.some(0.3, **timing)}

    def recorded(self, timing):
        return {
            "file": self.logbook(),
            **self.some(0.3, trip=1, depart=[1, 3], exposed_in_port=True),
        }

    def logbook(self):
        ends = {"a": (30.005, -40.09), "b": (30.085, -39.91), "c": (29.915, -39.94)}
        trips = []
        for port in "bbc":
            bend = MIDDLE["lat"] + self.rng.uniform(0.01, 0.05), MIDDLE["lon"]
            times = np.cumsum(self.rng.uniform(1500, 3000, 2)).tolist()
            fixes = [[0, *ends["a"]], [times[0], *bend], [times[1], *ends[port]]]
            trips.append({"from": "a", "to": port, "departs": "2025-06-01 06:10", "fixes": fixes})
        ports = {name: {"lat": lat, "lon": lon} for name, (lat, lon) in ends.items()}
        routes = [{"from": "a", "to": port, "count": "bbc".count(port)} for port in "bc"]
        return self.saved({"ports": ports, "routes": routes, "trips": trips})

    def target(self, name):
        target = {"pattern": self.motion(), **self.some(0.25, actual=self.motion())}
        if self.sometimes(0.12):
            target |= {"evades": {"risk": 0.05}, **self.some(0.7, sensor=self.sensor())}
        if self.stop_on == "intercept":
            target |= self.some(0.4, decoys={f"{name}'s decoy": self.one_of({}, self.motion())})
        return target

    def sensor(self):
        kind = self.one_of(*SENSORS)
        strength = {"speed": 1} if kind == "sweep" else {"pd": self.one_of(0.2, 0.5, 1)}
        noise = self.some(0.15, pfa=0.1, blocked_by_land=True, position_error=self.one_of(0, 0.7))
        return {"type": kind, **SENSORS[kind], **strength, **noise, "per": self.one_of(1, 1, 2.5)}

    def searcher(self, name, commands):
        kind = self.one_of("rbe", "rbe", "planner", *POLICIES)
        policy, start = {"type": kind, **POLICIES[kind]}, self.one_of("b", "c", {"b": 1, "c": 1})
        needs_speed = bool({"spacing", "radius", "between"} & policy.keys())
        searcher = {"speed": 1.8 if needs_speed else self.speed("any"), "sensor": self.sensor()}
        if kind in CENTRED:
            policy |= self.some(0.25, drifts=self.sometimes(0.5), centre="c")
        if kind == "follow":
            plans = [{"chance": 0.5, "goals": {name: [self.ports[it]] * 9}} for it in "ac"]
            if searcher["speed"] in (0.6, 1.8) and self.sometimes(0.5):
                timed = [[0, *self.ports["b"]], [1.5, *self.ports["b"]], [9, *self.ports["c"]]]
                plans[0] = {"chance": 0.5, "itineraries": {name: timed}}
            policy["file"] = self.saved({"starts": {name: self.ports["b"]}, "plans": plans})
            start = "b"
        searcher |= {"policy": policy, "start": start, "intercept_range": 1.5}
        searcher |= self.some(0.2, believes={"boat": self.motion()}, expects_decoys=1)
        searcher |= self.some(0.15 * (not searcher["sensor"].get("blocked_by_land")), flies=True)
        searcher |= self.some(0.15 * (searcher["speed"] != "any"), endurance=5, refuel=1)
        searcher |= self.some(0.4 * bool(commands.get("hq", {}).get("alert_at")), standby=True)
        searcher |= self.some(0.08, moves=4, pursues=True, pattern=self.motion("station"))
        searcher |= self.some(0.2 * (self.size[1] > 1), keeps_out=[{"rect": FORBIDDEN}])
        return searcher | {"biases": self.some(0.12, **BIASES)}

    def link(self):
        capacity = self.one_of(1, "6/h") if self.real else 1
        keys = self.some(0.15, delay=2, loss=0.3, range=6, capacity=capacity, outages=[[2, 4]])
        return keys | self.some(0.5 * (self.real and "loss" in keys), fade="15 min")

    def node(self):
        tasking = self.one_of("none", "joint", "joint", "sector", "destination")
        keys = self.some(0.25, picture="own", alert_at=0.7, patience=1, delay=1)
        keys |= {"at": [5, 0], "biases": self.some(0.06, **BIASES)}
        return {"members": self.searchers, "tasking": tasking, **keys, **self.link()}

    def report(self, targets):
        pattern = targets["boat"]["pattern"]
        says = self.one_of(
            "position",
            *["destination"] * 2 * ("to" in pattern),
            *["departure"] * ("depart" in pattern),
        )
        claim = {"position": "b", "destination": "c", "departure": 2}[says]
        keys = self.some(0.25, trust=self.one_of(0.9, 1), claim=claim)
        keys |= self.some(0.4 * (says == "position"), radius=2, age=1)
        keys |= self.some(0.5 * (self.real and says == "departure"), tolerance="5 min")
        report = {"step": 3, "to": self.one_of(*self.searchers), "about": "boat", "says": says}
        return report | {"accuracy": self.one_of(0.7, 1), **keys}


def load_components():
    for name in ("freeze", "nearest", "jamming", "bearing", "forgetting", "fuel"):
        mtd.load_plugin(EXAMPLES / f"{name}.py")

    class Lucky(mtd.Interception, name="lucky", reacts=True, random=True):
        def engage(self, engagement, rng):
            return super().engage(engagement, rng) if rng.random() < 0.5 else None


def cross(seed, folder, runs):
    """The method that it took or, if it was refused, the reason."""
    load_components()
    try:
        scenario = mtd.Scenario(Generator(seed, folder).scenario(), f"seed {seed}")
    except mtd.InputError as error:
        return f"refused: {error.problem.split(': ', 2)[-1]}"
    assert all(scenario.cautions)
    _verify_scenario(scenario, runs)  # all but starting other processes, which is slow
    record, path = mtd.run(scenario, seed), Path(folder) / "record.npz"
    record.save(path, overwrite=True)
    pages = [Path(folder) / name for name in ("made.html", "loaded.html")]
    for subject, page in zip((record, mtd.Record.load(path)), pages, strict=True):
        mtd.export(subject, page, overwrite=True)
    assert pages[0].read_bytes() == pages[1].read_bytes()
    assert_seamanlike(scenario, record.paths)
    model = mtd.SearchModel(scenario, seed)
    model.step()
    (twin := pickle.loads(pickle.dumps(model))).run_model()
    assert twin.events == record.events
    if seed % 3 == 0:
        assert_plan_is_sound(scenario)
    return choose_method(scenario).method


def assert_seamanlike(scenario, paths):
    """No searcher with a speed breaks it, runs aground, or goes where it may not."""
    for name, searcher in scenario.settings.searchers.items():
        if not isinstance(searcher.speed, float):
            continue
        path = np.array(paths[name])
        times, east, north = np.diff(path, axis=0).T
        assert (np.hypot(east, north) <= searcher.speed * times + 1e-5).all(), f"{name} speeds"
        cells = tuple(np.rint(along(path)).astype(int).T)
        assert searcher.flies or scenario.world.water[cells].all(), f"{name} is aground"
        for area in searcher.keeps_out:
            assert not area.covers(scenario.world.size)[cells].any(), f"{name} trespasses"


def along(path):
    """Places at close times, none of which is likely to be on the edge of a cell."""
    times = np.arange(0.00317, path[-1, 0], 0.0137)
    return np.column_stack([np.interp(times, path[:, 0], path[:, axis]) for axis in (1, 2)])


def assert_plan_is_sound(scenario):
    targets, searchers = scenario.settings.targets.values(), scenario.settings.searchers.values()
    patrol = [it.pattern.steers for it in targets] == [True] and not all(
        it.policy.fixed() for it in searchers
    )
    result = mtd.plan(scenario, effort=0, patrol=patrol, rounds=2)
    json.dumps(result.to_dict(), allow_nan=False)
    assert 0 <= result.p_detect <= (1 if result.bound is None else result.bound) + 1e-6
    assert not patrol or result.patrol.guarantee <= result.patrol.ceiling + 1e-6
    assert_seamanlike(scenario, result.paths)


if __name__ == "__main__":
    ends = Counter()
    for number in range(int(sys.argv[1]), int(sys.argv[2]) + 1):
        with tempfile.TemporaryDirectory() as scratch:
            try:
                ends[cross(number, scratch, runs=150)] += 1
            except Exception:
                ends["FAILED"] += 1
                print(f"seed {number}:", traceback.format_exc(limit=-4), flush=True)
    print(*(f"{count:5} {end}" for end, count in ends.most_common()), sep="\n")
    sys.exit("FAILED" in ends)
