"""Chordal covers, whose added edges are the unknowns of a completion problem."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

import numpy as np

from mldegree.graphs.masks import members, neighbour_masks


@dataclass(frozen=True)
class Cover:
    """`fill` makes the graph chordal, and lists its pairs in an order that is good for elimination.

    `blocks` has weight 1 for each maximal clique, and −ν for a separator that occurs ν times.
    """

    fill: tuple[tuple[int, int], ...]
    blocks: dict[frozenset[int], int]

    @property
    def cost(self) -> int:
        """Roughly the multiplications in one evaluation of the equations and their Jacobian."""
        unknowns = [len(list(filter(block.issuperset, self.fill))) for block in self.blocks]
        return sum(len(b) ** 2 + k * k for b, k in zip(self.blocks, unknowns, strict=True) if k)


def chordal_cover(
    vertices: int, edges: Iterable[tuple[int, int]], rng: np.random.Generator, tries: int = 4
) -> Cover:
    """The cheapest of a few greedy eliminations, each with its own way of breaking ties.

    >>> len(chordal_cover(5, [(i, (i + 1) % 5) for i in range(5)], np.random.default_rng(0)).fill)
    2
    """
    neighbours = neighbour_masks(vertices, edges)
    ties = Random(int(rng.integers(2**62)))
    covers = [_eliminate(neighbours.copy(), ties)]
    if len(covers[0].fill) <= 1:
        return covers[0]
    covers += (_eliminate(neighbours.copy(), ties) for _ in range(tries - 1))
    return min(covers, key=lambda cover: (len(cover.fill), cover.cost))


def _eliminate(neighbours: list[int], ties: Random) -> Cover:
    """Always remove a vertex whose neighbourhood lacks the fewest edges."""

    def missing(vertex: int) -> float:
        around = neighbours[vertex]
        lacking = sum((around & ~neighbours[v]).bit_count() - 1 for v in members(around))
        return lacking + ties.random()

    scores = {vertex: missing(vertex) for vertex in range(len(neighbours))}
    original = neighbours.copy()
    fill: list[tuple[int, int]] = []
    weights: Counter[int] = Counter()
    while scores:
        vertex = min(scores, key=scores.__getitem__)
        del scores[vertex]
        around = affected = neighbours[vertex]
        fill += [(min(vertex, v), max(vertex, v)) for v in members(around & ~original[vertex])]
        for v in members(around):
            gains_an_edge = around & ~neighbours[v] != 1 << v
            if gains_an_edge:
                affected |= neighbours[v]
            neighbours[v] = (neighbours[v] | around) & ~(1 << v | 1 << vertex)
        for v in members(affected & ~(1 << vertex)):
            scores[v] = missing(v)
        # A clique that is not maximal cancels against an earlier neighbourhood.
        weights[around | 1 << vertex] += 1
        weights[around] -= 1
    blocks = {frozenset(members(mask)): w for mask, w in weights.items() if w and mask}
    return Cover(tuple(fill), blocks)
