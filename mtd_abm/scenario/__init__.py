"""Scenarios: their keys, reading them from YAML, and checking them before anything runs."""

from mtd_abm.scenario.scenario import Scenario, bundled_scenarios, load

__all__ = ["Scenario", "bundled_scenarios", "load"]
