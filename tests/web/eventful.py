"""A scenario in which agents come and go, and the plug-ins that it uses."""

from pathlib import Path

import mtd_abm as mtd
from mtd_abm.core.parts import Part

PLUGINS = Path(__file__).with_name("components.py")


def register_plugins():
    """For this test alone: imported during collection, they would pass for built-in parts."""
    from tests.web import components

    for part in vars(components).values():
        if isinstance(part, type) and issubclass(part, Part) and part.name.startswith("web_"):
            part.register()


def eventful(height=9, **changes):
    """`old` leaves after step 5, and `new` joins after step 3. Nobody sees the boat."""
    register_plugins()
    blind, top = {"type": "disc", "pd": 0, "range": 1}, height - 1
    new = {"start": [3, top], "sensor": blind, "policy": [[15, top]]}
    ports = {"cove": [0, 0], "north": [15, top], "east": [14, 0]}
    boat = {"type": "transit", "from": "cove", "to": {"north": 1, "east": 1}}
    report = {"to": "hq", "about": "boat", "says": "web_northing"}
    return mtd.Scenario(
        {
            "steps": 12,
            "world": {"size": [16, height], "ports": ports},
            "targets": {"boat": {"pattern": boat, "policy": "web_dawdle"}},
            "searchers": {
                "old": {"start": [12, height // 2], "sensor": blind, "policy": "rbe"},
                "post": {"start": [8, 0], "sensor": blind, "policy": "hold"},
            },
            "commands": {"hq": {"members": ["old", "post"], "at": [9, top]}},
            "events": {
                "<b>launch</b>": {"at": 4, "add": {"searchers": {"new": new}}},
                "recall": {"at": 6, "remove": "old", "cut": "hq"},
                "listen": {"at": 9, "restore": "hq", "report": report},
            },
        }
    ).replace(changes)
