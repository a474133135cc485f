"""The fill-in entries as unknowns for a user's data. They are the cheapest, but have poles."""

from typing import cast

import networkx as nx
import numpy as np
from flint import acb

from mldegree.algebra.signs import EPSILON
from mldegree.graphs.atoms import atom_sets
from mldegree.models.graphical.blocks import block_sign, data_sign, glue
from mldegree.models.graphical.fill_in import FillInPoint, FillInSystem
from mldegree.models.starts import MatrixChart
from mldegree.precision import working_bits
from mldegree.solver.endgame.arrivals import Readings, mixture
from mldegree.solver.programs.evaluation import Balls
from mldegree.solver.programs.tape import Tape, Values
from mldegree.solver.system import Point

_GLUING_BITS = 256  # twice what a solution in two doubles has


class FillChart(MatrixChart):
    system: FillInSystem

    def __init__(self, system: FillInSystem) -> None:
        self.system, self.problem = system, system.problem
        cover = nx.empty_graph(self.problem.vertices)
        cover.add_edges_from(self.problem.edges + system.fill)
        self.cliques = [sorted(clique) for clique in atom_sets({v: set(cover[v]) for v in cover})]
        self.known_blocks = [block.order for block in system.blocks if not block.inside]
        self.pairs = np.array(system.fill + system.data_pairs).T

    def readings(self, tape: Tape, point: Point, x: Values, velocity: Values) -> Readings:
        precision, blocks = cast(FillInPoint, point).precision, self.system.blocks
        precisions = [precision(b, i, i) for b in blocks if b.inside for i in b.order]
        condition = tape.product(mixture(tape, precisions), mixture(tape, [tape.one, *x]))
        return Readings(x, condition, x)

    def matrices(self, entries: np.ndarray, parameters: np.ndarray) -> np.ndarray:
        matrices = self._partial(entries, parameters)
        glue(matrices, self.cliques, self.problem.model)
        return matrices

    def definite_sign(self, points: np.ndarray, radii: np.ndarray, p: np.ndarray) -> np.ndarray:
        """A completion over a chordal cover is definite exactly if its cliques are."""
        matrices, errors = self._partial(points, p), self._partial(radii, EPSILON * abs(p))
        signs, open_rows = np.ones(len(points), int), np.arange(len(points))
        for clique in self.cliques:
            block, own = np.ix_(open_rows, *np.array([clique] * 2)), range(len(clique))
            found = block_sign(matrices[block], errors[block], own, self.problem.model)
            signs[open_rows] = np.minimum(signs[open_rows], found)
            open_rows = open_rows[found >= 0]
        return signs

    def delicate_matrices(self, points: Balls, entries: np.ndarray, p: np.ndarray) -> np.ndarray:
        """Gluing magnifies errors near a pole, so it is done in Arb, from all the digits."""
        exact = np.vectorize(acb, [object])
        with working_bits(_GLUING_BITS):
            matrices = self.matrices(exact(points.high) + exact(points.low), exact(p))
        return matrices.astype(complex)

    def is_one_pole(self, parameters: np.ndarray) -> bool:
        (data,) = self._partial(np.zeros((1, self.system.unknowns)), parameters)
        return not all(data_sign(data, sorted(b), self.problem.model) for b in self.known_blocks)

    def _partial(self, points: np.ndarray, parameters: np.ndarray) -> np.ndarray:
        values = np.hstack([points, np.tile(parameters, (len(points), 1))])
        matrices = np.zeros((len(points), *[self.problem.vertices] * 2), values.dtype)
        matrices[:, *self.pairs] = matrices[:, *self.pairs[::-1]] = values
        return matrices
