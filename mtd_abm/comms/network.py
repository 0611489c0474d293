"""Who hears whom, and how late."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import networkx as nx

from mtd_abm.belief import Evidence
from mtd_abm.core.arrays import Shared


class Network(Shared):
    """Two-way links. Everyone passes on everything, so the quickest path is what counts."""

    def __init__(self, links: Iterable[tuple[str, str, int]]) -> None:
        graph = nx.MultiGraph()
        graph.add_weighted_edges_from(links)
        self._hearers: dict[str, dict[int, list[str]]] = {}
        for sender, delays in nx.all_pairs_dijkstra_path_length(graph):
            for hearer, delay in delays.items():
                if hearer != sender:
                    self._hearers.setdefault(sender, {}).setdefault(delay, []).append(hearer)
        self.longest_delay = max(map(max, self._hearers.values()), default=0)

    def hearers(self, sender: str) -> Mapping[int, list[str]]:
        """Everyone that the sender's messages reach, by delay."""
        return self._hearers.get(sender, {})


class Mail:
    """The messages under way in one episode."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._due: defaultdict[int, defaultdict[str, list[Evidence]]] = defaultdict(_no_mail)

    def send(self, sender: str, piece: Evidence) -> None:
        """Evidence of step t, delayed by D, arrives for the decisions of step t + 1 + D."""
        for delay, hearers in self._network.hearers(sender).items():
            due = self._due[piece.step + 1 + delay]
            for hearer in hearers:
                due[hearer].append(piece)

    def collect(self, step: int) -> Mapping[str, list[Evidence]]:
        """Take out what arrives in this step, by receiver."""
        return self._due.pop(step, {})


def _no_mail() -> defaultdict[str, list[Evidence]]:
    return defaultdict(list)
