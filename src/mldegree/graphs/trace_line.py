"""Chooses what the trace test of a graph moves and what it reads, so that its slice is small.

The probe must tell all solutions apart. All the fill-in entries do. So do those among the
neighbours of one vertex, its centre, if moving the edges there suffices (docs/trace-line.md).
Whatever is chosen here has been checked by the rules. Estimates only say what to check first.
"""

from collections.abc import Collection, Sequence
from functools import partial
from math import log
from typing import NamedTuple

import numpy as np

from mldegree.graphs.masks import is_connected, members, neighbour_masks
from mldegree.graphs.moving import moving_edges, suffices
from mldegree.graphs.vanishing_row import VanishingRows

Pair = tuple[int, int]
_MOST_CENTRES, _MOST_EDGES = 3, 6  # to check
# With fewer unknowns, or more edges, the point rule takes longer than it saves.
_FEWEST_UNKNOWNS, _MOST_EDGES_FOR_RANKS = 3, 200


class TraceLine(NamedTuple):
    moving: Collection[Pair]  # edges
    probed: Collection[Pair]  # fill-in entries


def trace_line(
    vertices: int,
    edges: Sequence[Pair],
    fill: Sequence[Pair],
    is_extremal: bool,
    rng: np.random.Generator,
) -> TraceLine:
    """`fill` makes the graph chordal.

    >>> pentagon = [(0, 1), (1, 2), (2, 3), (3, 4), (0, 4)]
    >>> line = trace_line(5, pentagon, [(0, 2), (0, 3)], True, np.random.default_rng(0))
    >>> len(line.moving), len(line.probed)
    (1, 1)
    """
    neighbours = neighbour_masks(vertices, edges)
    if len(fill) <= 1 or not is_connected(neighbours, (1 << vertices) - 1):
        return TraceLine(moving_edges(vertices, edges, rng), fill)
    takes_ranks = len(fill) >= _FEWEST_UNKNOWNS and len(edges) <= _MOST_EDGES_FOR_RANKS
    rule = VanishingRows(neighbours, is_extremal, rng).fits if takes_ranks else lambda *_: False
    estimate = _Estimate(neighbours, neighbour_masks(vertices, [*edges, *fill]), fill)
    shuffled = [edges[k] for k in rng.permutation(len(edges))]
    centres = sorted(estimate.probes, key=lambda v: min(map(partial(estimate.of, v), edges)))
    valid = (v for v in centres[:_MOST_CENTRES] if suffices(neighbours, v, neighbours[v], rule))
    centre = next(valid, None)
    probed = fill if centre is None else estimate.probes[centre]
    for edge in sorted(shuffled, key=partial(estimate.of, centre))[:_MOST_EDGES]:
        if any(suffices(neighbours, v, 1 << end, rule) for v, end in (edge, edge[::-1])):
            return TraceLine([edge], probed)
    return TraceLine(moving_edges(vertices, edges, rng), probed)


class _Estimate:
    """The logarithm of the slice's size, up to a constant. It is a fit to atoms on 9 vertices."""

    def __init__(self, neighbours: list[int], covered: list[int], fill: Sequence[Pair]) -> None:
        self._neighbours, self._covered = neighbours, covered
        probes = {
            centre: [(i, j) for i, j in fill if around >> i & around >> j & 1]
            for centre, around in enumerate(neighbours)
            if all(around & ~covered[v] == 1 << v for v in members(around))
        }
        useful = (centre for centre, probe in probes.items() if 0 < len(probe) < len(fill))
        smallest = sorted(useful, key=lambda centre: len(probes[centre]))
        self.probes = {centre: probes[centre] for centre in smallest[: 2 * _MOST_CENTRES]}

    def of(self, centre: int | None, edge: Pair) -> float:
        (i, j), neighbours = edge, self._neighbours
        size = 0.2 * (self._covered[i] & self._covered[j]).bit_count()
        size += 0.1 * (neighbours[i].bit_count() + neighbours[j].bit_count())
        if centre is None:
            return size
        ends_nearby = (neighbours[centre] & (1 << i | 1 << j)).bit_count()
        return size + 0.7 * log(len(self.probes[centre])) + 0.25 * ends_nearby + (centre in edge)
