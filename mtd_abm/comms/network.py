"""Who hears whom, and how late."""

from collections import defaultdict
from collections.abc import Iterable

import networkx as nx

from mtd_abm.belief import Evidence
from mtd_abm.core.arrays import Shared


class Network(Shared):
    """Two-way links. Everyone passes on everything, so the quickest path is what counts."""

    def __init__(self, links: Iterable[tuple[str, str, int]]) -> None:
        graph = nx.MultiGraph()
        graph.add_weighted_edges_from(links)
        self._delays = {
            sender: [(name, delay) for name, delay in delays.items() if name != sender]
            for sender, delays in nx.all_pairs_dijkstra_path_length(graph)
        }
        self.longest_delay: int = max(
            (delay for hearers in self._delays.values() for _, delay in hearers), default=0
        )

    def hearers(self, sender: str) -> Iterable[tuple[str, int]]:
        """Everyone that the sender's messages reach, and the delay to each."""
        return self._delays.get(sender, ())


class Mail:
    """The messages under way in one episode."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._due: defaultdict[int, list[tuple[str, Evidence]]] = defaultdict(list)

    def send(self, sender: str, piece: Evidence) -> None:
        """Evidence of step t, delayed by D, arrives for the decisions of step t + 1 + D."""
        for hearer, delay in self._network.hearers(sender):
            self._due[piece.step + 1 + delay].append((hearer, piece))

    def collect(self, step: int) -> Iterable[tuple[str, Evidence]]:
        """Take out what arrives in this step, as (receiver, piece)."""
        return self._due.pop(step, ())
