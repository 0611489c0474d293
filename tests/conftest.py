import json
import os
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from mtd_abm.cli import main
from mtd_abm.core import parts

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=30,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    if not os.environ.get("MTD_ABM_TEST_EVERYTHING"):
        for item in (it for it in items if "slow" in it.keywords):
            item.add_marker(pytest.mark.skip("slow; set MTD_ABM_TEST_EVERYTHING=1"))


class Done(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run the command line in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")

    def call(*words):
        with pytest.raises(SystemExit) as stopped:
            main([str(word) for word in words])
        return Done(stopped.value.code, *capsys.readouterr())

    return call


@pytest.fixture(autouse=True)
def _forget_plugins(monkeypatch):
    import mtd_abm.scenario  # noqa: F401  (registers the built-in parts)

    registry = {kind: dict(known) for kind, known in parts._registry.items()}
    monkeypatch.setattr(parts, "_registry", registry)
