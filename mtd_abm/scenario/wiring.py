"""The two sides' networks, and checks that links and tasking make sense."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import networkx as nx

from mtd_abm.command import Link, Network
from mtd_abm.core.errors import InputError, Key, under, unknown
from mtd_abm.scenario.agent_settings import CommandSettings
from mtd_abm.scenario.settings import ScenarioSettings


class Wiring(NamedTuple):
    searchers: Network
    targets: Network
    targets_side: frozenset[str]
    """The targets, and the nodes that are linked to them."""


def wire(settings: ScenarioSettings) -> Wiring:
    links = list(_links(settings))
    graph = nx.Graph()
    graph.add_nodes_from(settings.targets)
    theirs = set(settings.targets)
    for key, (one, other, _, _) in links:
        graph.add_edge(one, other)
        joined = nx.node_connected_component(graph, one)
        if targets := sorted(joined & settings.targets.keys()):
            theirs |= joined
            if searchers := sorted(joined & settings.searchers.keys()):
                problem = f"links the target '{targets[0]}' to the searcher '{searchers[0]}'"
                raise InputError(f"{problem}; each side needs a network of its own", *key)
    taskers: dict[str, str] = {}
    for name, node in settings.commands.items():
        with under("commands", name):
            _check_tasking(settings, name, node, taskers)
            (_check_theirs if name in theirs else _check_ours)(settings, node)
    ours, others = (
        [link for _, link in links if (link[0] in theirs) == side] for side in (False, True)
    )
    return Wiring(Network(ours), Network(others), frozenset(theirs))


def _links(settings: ScenarioSettings) -> Iterator[tuple[Key, tuple[str, str, str, Link]]]:
    for name, node in settings.commands.items():
        key: Key = "commands", name, "members"
        _check_ends(settings, node.members, node, key, but=name)
        if node.range and node.at is None:
            raise InputError("missing; a node with a 'range' needs a place", "commands", name, "at")
        yield from (
            ((*key, k), (name, member, name, node)) for k, member in enumerate(node.members)
        )
    for name, link in settings.links.items():
        key = "links", name, "between"
        _check_ends(settings, link.between, link, key)
        yield from ((key, (*pair, name, link)) for pair in itertools.combinations(link.between, 2))


def _check_ends(
    settings: ScenarioSettings, ends: tuple[str, ...], link: Link, key: Key, but: str = ""
) -> None:
    agents = [
        other
        for other in (*settings.searchers, *settings.commands, *settings.targets)
        if other != but
    ]
    for number, end in enumerate(ends):
        with under(*key, number):
            if end not in agents:
                raise InputError(unknown("searcher, target or other command node", end, agents))
            if end in ends[:number]:
                raise InputError(f"'{end}' is listed twice")
            if link.range and end in settings.commands and settings.commands[end].at is None:
                raise InputError(f"this link has a 'range', so '{end}' needs an 'at'")


def _check_tasking(
    settings: ScenarioSettings, name: str, node: CommandSettings, taskers: dict[str, str]
) -> None:
    tasked = [
        member
        for member in node.members
        if node.tasking.gives_orders and member not in settings.commands
    ]
    for member in tasked:
        if taskers.setdefault(member, name) != name:
            problem = f"'{member}' is already tasked by '{taskers[member]}'"
            raise InputError(problem, "members", node.members.index(member))
    if node.tasking.gives_orders and node.members and not tasked:
        raise InputError("it has only other nodes as members, and tasks none of theirs", "tasking")
    for member in node.sectors:
        if member not in node.members or member not in settings.searchers:
            searchers = [member for member in node.members if member in settings.searchers]
            raise InputError(unknown("member", member, searchers), "sectors", member)


def _check_ours(settings: ScenarioSettings, node: CommandSettings) -> None:
    if node.sensor is not None:
        raise InputError(
            "only a node of the targets' side has one; use a searcher that holds", "sensor"
        )


def _check_theirs(settings: ScenarioSettings, node: CommandSettings) -> None:
    if node.alert_at is not None:
        raise InputError("a node of the targets' side warns by passing on sightings", "alert_at")
    if node.sensor is not None and node.at is None:
        raise InputError("missing; a node with a 'sensor' needs a place", "at")
