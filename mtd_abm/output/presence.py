"""When each agent of a record was in its episode."""

from mtd_abm.engine import Record
from mtd_abm.environment.course import Timed


def steps_present(record: Record, name: str) -> range:
    """An event may have added it late, and it may have left early."""
    return range(record.joined.get(name, 0), len(record.positions[name]))


def paths_present(record: Record) -> dict[str, list[Timed]]:
    """Each agent's path, without the padding from before it joined."""
    return {
        name: [point for point in path if point[0] >= record.joined.get(name, 0)]
        for name, path in record.paths.items()
    }
