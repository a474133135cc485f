"""Finds edges whose data the trace test may move. The fewer they are, the smaller its slice.

The test is valid only if the solutions stay irreducible while all other data are held at generic
values. That is so if the graph can be taken apart by the rules of docs/trace-line.md.
"""

from collections.abc import Callable, Collection

import numpy as np

from mldegree.graphs.masks import components, is_connected, layers, members, neighbour_masks

# Whether the point rule fits, given the remaining vertices, the next, and its moving edges' ends.
PointRule = Callable[[int, int, int], bool]


def moving_edges(
    vertices: int, edges: Collection[tuple[int, int]], rng: np.random.Generator
) -> set[tuple[int, int]]:
    """Each atom that is not a clique needs at least one.

    >>> square, rng = [(0, 1), (1, 2), (2, 3), (0, 3)], np.random.default_rng(0)
    >>> len(moving_edges(4, square, rng))
    1
    >>> len(moving_edges(7, square + [(3, 4), (4, 5), (5, 6), (3, 6)], rng))
    2
    """
    neighbours = neighbour_masks(vertices, edges)
    order = rng.permutation(vertices).tolist()
    fewest: set[tuple[int, int]] = set()
    for part in components(neighbours):
        if part.bit_count() <= 3:  # too small for a chordless cycle
            continue
        one_of_each_degree = {neighbours[v].bit_count(): v for v in order if part >> v & 1}
        firsts = (one_of_each_degree[degree] for degree in sorted(one_of_each_degree))
        fewest |= min(
            (_Remainder(neighbours, part).take_apart([v, *order]) for v in firsts), key=len
        )
    return {(i, j) for i, j in edges if (i, j) in fewest or (j, i) in fewest}


def suffices(neighbours: list[int], vertex: int, ends: int, point_rule: PointRule) -> bool:
    """Whether a connected graph comes apart if only the edges from one vertex to `ends` move."""
    return _Remainder(neighbours, (1 << len(neighbours)) - 1).comes_apart(vertex, ends, point_rule)


class _Remainder:
    """The connected subgraph on the vertices that have not been removed yet.

    Its rim is the neighbours of the hole, a connected set of removed vertices.
    """

    def __init__(self, neighbours: list[int], vertices: int) -> None:
        self._neighbours = neighbours
        self._vertices = vertices
        self._rim = 0

    def take_apart(self, order: list[int]) -> set[tuple[int, int]]:
        """The edges that had to move. The first vertex of the order goes first if it can."""
        moving: set[tuple[int, int]] = set()
        seed = next(v for v in order if self._vertices >> v & 1 and self._removable(v))
        while True:
            moving |= {(seed, end) for end in members(self._price(seed))}
            self._remove_with_free_neighbours(seed)
            left = [v for v in order if self._vertices >> v & 1]
            if len(left) <= 2:
                return moving
            left.sort(key=lambda v: (self._price(v).bit_count(), not self._rim >> v & 1))
            seed = next(filter(self._removable, left))

    def comes_apart(self, first: int, ends: int, point_rule: PointRule) -> bool:
        def may_go(vertex: int, moving: int = 0) -> bool:
            return self._removable(vertex) and (
                not self._outside_a_clique(self._around(vertex) & ~moving)
                or any(self._are_twins(vertex, end) for end in members(moving))
                or point_rule(self._vertices, vertex, moving)
            )

        vertex = first if may_go(first, ends) else -1
        while vertex >= 0:
            self._remove_with_free_neighbours(vertex)
            if self._vertices.bit_count() <= 2:
                return True
            # A vertex with many neighbours widens the rim, so that the hole rule fits again.
            rim = sorted(members(self._rim), key=lambda v: -self._around(v).bit_count())
            vertex = next(filter(may_go, rim), -1)
        return False

    def _removable(self, vertex: int) -> bool:
        return is_connected(self._neighbours, self._vertices & ~(1 << vertex))

    def _price(self, vertex: int) -> int:
        """The other ends of the edges that must move if this vertex is to be removed."""
        ends = self._outside_a_clique(self._around(vertex))
        if ends.bit_count() > 1:
            for twin in members(self._around(vertex)):
                if self._are_twins(vertex, twin):
                    return 1 << twin
        return ends

    def _are_twins(self, vertex: int, twin: int) -> bool:
        ours, theirs = self._around(vertex), self._around(twin)
        inside = self._vertices & ~(1 << vertex | 1 << twin)
        return theirs.bit_count() == ours.bit_count() and self._linked(ours, theirs, inside)

    def _remove_with_free_neighbours(self, vertex: int) -> None:
        if not self._rim >> vertex & 1:
            self._rim = 0
        while vertex >= 0:
            self._vertices &= ~(1 << vertex)
            self._rim = (self._rim | self._neighbours[vertex]) & self._vertices
            vertex = next(filter(self._free, members(self._rim)), -1)

    def _free(self, vertex: int) -> bool:
        return self._linked(self._neighbours[vertex], self._rim, self._vertices & ~(1 << vertex))

    def _around(self, vertex: int) -> int:
        return self._neighbours[vertex] & self._vertices

    def _outside_a_clique(self, vertices: int) -> int:
        """Those that a greedy clique among them leaves out."""
        outside = candidates = vertices
        while candidates:
            chosen = next(members(candidates))
            outside &= ~(1 << chosen)
            candidates &= self._neighbours[chosen]
        return outside

    def _linked(self, sources: int, targets: int, inside: int) -> bool:
        """Whether `inside` is connected, and has disjoint paths from all its sources to targets.

        The search is greedy. Paths that it overlooks only make more edges move.
        """
        sources &= inside
        targets &= inside
        if not targets or sources.bit_count() > targets.bit_count():
            return False
        unused = inside & ~sources
        for source in members(sources & ~targets):
            rings = layers(self._neighbours, source, unused, targets)
            wanted = targets
            if not rings[-1] & targets:
                return False
            for ring in reversed(rings):
                step = next(members(ring & wanted))
                unused &= ~(1 << step)
                wanted = self._neighbours[step]
        return is_connected(self._neighbours, inside)
