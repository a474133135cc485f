"""The completion problem of a graph, in the entries that a chordal cover fills in.

By Theorem 4.7 of the Hüsler–Reiss paper, the solutions are the critical points of
Σ w log det CM(Γ_B), over the cover's blocks B with weights w. With Θ the block's own precision
matrix, equation ij is Σ w Θ_ij = 0, and the Jacobian entry (ij, kl) is a constant times
Σ w (Θ_ik Θ_jl + Θ_il Θ_jk). The Gaussian system has Σ_B in place of CM(Γ_B): it is the extremal
system of the cone over the graph, written from the apex (Proposition 4.11).
"""

from collections import Counter
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from mldegree.counts import Fibre
from mldegree.graphs.covers import Cover
from mldegree.graphs.trace_line import TraceLine
from mldegree.models.graphical.problem import GraphProblem
from mldegree.models.graphical.regressions import Entries, Order, Regressions, block_orders
from mldegree.options import Model
from mldegree.solver.programs.elimination import Matrix
from mldegree.solver.programs.tape import Tape, Value, Values
from mldegree.solver.system import Point, Scalings, System, coarse, random_complex

# The modulus of the correlations at a base point. Smaller ones make more paths hard.
_CORRELATION = 1.4


class Block(NamedTuple):
    order: Order
    weight: int
    inside: list[tuple[int, int, int]]  # the number of each unknown in it, and its two vertices
    inner: Order  # the longest start of its order that is another block's, if any


class FillInSystem(System):
    """The parameters are the entries on the edges and then, if Gaussian, the variances."""

    def __init__(self, problem: GraphProblem, cover: Cover, line: TraceLine | None = None) -> None:
        moving, probed = line or ((), cover.fill)
        self.problem, self.cover, self.fill = problem, cover, cover.fill
        self.gaussian = problem.model == Model.GAUSSIAN
        variances = tuple((i, i) for i in range(problem.vertices) if self.gaussian)
        self.data_pairs = problem.edges + variances
        self.moving = [at for at, edge in enumerate(problem.edges) if edge in moving]
        self.unknowns = self.symmetric = len(cover.fill)
        self.parameters = len(self.data_pairs)
        self.weights = np.ones(self.unknowns, int)
        self.probed = [at for at, pair in enumerate(cover.fill) if pair in probed]
        self.features = self.unknowns
        self.blocks = _blocks(cover)

    def at(self, tape: Tape, x: Values, p: Values) -> Point:
        return FillInPoint(self, tape, x, p)

    def entries(self, x: Values, p: Values) -> Entries:
        """The symmetric partial matrix that holds these unknowns and parameters."""
        entries: Entries = {}
        for (i, j), value in zip(self.fill + self.data_pairs, [*x, *p], strict=True):
            entries[i, j] = entries[j, i] = value
        return entries

    def base_points(self, rng: np.random.Generator) -> np.ndarray:
        """Rescaling the variables makes all variances 1, so only the correlations are random."""
        bases = super().base_points(rng)
        if self.gaussian:
            bases = coarse(_CORRELATION * bases)
            bases[:, len(self.problem.edges) :] = 1
        return bases

    def first_scalings(self, rng: np.random.Generator, count: int) -> Scalings:
        """Change the signs of Gaussian variables, so that any two routes differ in half of them.

        The variances then stay 1, far from 0, where many solutions have a pole.
        """
        if not self.gaussian:
            return super().first_scalings(rng, count)
        groups = rng.permutation(self.problem.vertices) % (count + 1)
        signs = np.where(groups == np.arange(count)[:, None], -1 + 0j, 1)
        data, fill = (signs[:, np.array(ij)].prod(axis=2) for ij in (self.data_pairs, self.fill))
        return Scalings(data, fill, fill)

    def start_pairs(self, rng: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Random edge weights give a precision matrix, and its inverse gives both x and p."""
        size, (rows, columns) = self.problem.vertices, np.array(self.problem.edges).T
        precision: np.ndarray = np.zeros((count, size, size), complex)
        precision[:, rows, columns] = precision[:, columns, rows] = random_complex(
            rng, count, len(rows)
        )
        diagonal = np.arange(size)
        if self.gaussian:
            precision[:, diagonal, diagonal] = random_complex(rng, count, size)
            covariance = np.linalg.inv(precision)
            variance = covariance[:, diagonal, diagonal] * random_complex(rng, count, size)
            deviation = np.sqrt(variance)
            matrix = covariance / deviation[:, :, None] / deviation[:, None, :]
        else:
            precision[:, diagonal, diagonal] = -precision.sum(axis=2)
            covariance = np.linalg.inv(precision + 1 / size)
            variance = covariance[:, diagonal, diagonal]
            matrix = variance[:, :, None] + variance[:, None, :] - 2 * covariance
        p = matrix[:, *np.array(self.data_pairs).T]
        scale = np.abs(p).mean(axis=1, keepdims=True)
        return matrix[:, *np.array(self.fill).T] / scale, p / scale

    def fibre(self, p: np.ndarray, solutions: np.ndarray, tails: np.ndarray | None = None) -> Fibre:
        """Its data are the matrix Γ or Σ, and its choices the pairs that the cover fills in."""
        data = np.zeros((self.problem.vertices,) * 2, complex)
        rows, columns = np.array(self.data_pairs).T
        data[rows, columns] = data[columns, rows] = p
        return Fibre(data, solutions, tails, self.fill)


def _blocks(cover: Cover) -> list[Block]:
    """Separators come first."""
    orders = block_orders(cover.blocks, cover.fill)
    blocks = []
    for block, order in orders.items():
        inside = [(e, i, j) for e, (i, j) in enumerate(cover.fill) if i in block and j in block]
        starts = (order[:end] for end in range(len(order) - 1, 0, -1))
        inner = next((start for start in starts if orders.get(frozenset(start)) == start), ())
        blocks.append(Block(order, cover.blocks[block], inside, inner))
    return blocks


class FillInPoint(Point):
    def __init__(self, system: FillInSystem, tape: Tape, x: Values, p: Values) -> None:
        self.system, self.tape, self.x = system, tape, x
        self._regressions = Regressions(tape, system.entries(x, p), system.gaussian)

    def precision(self, block: Block, i: int, j: int) -> Value:
        """An entry of the block's inverse or, if extremal, of half its Θ."""
        return self._regressions.precision(block.order, i, j, block.inner)

    def _concentration(self, i: int, j: int, factor: int) -> Value:
        """An entry of factor · Σ w Θ. The regressions that blocks share cancel on paper."""
        weights = Counter[Order]()
        for order, weight, _, _ in self.system.blocks:
            if i in order and j in order:
                for end in range(max(order.index(i), order.index(j)), len(order)):
                    weights[order[: end + 1]] += factor * weight
        return self._regressions.entry((item for item in weights.items() if item[1]), i, j)

    def residual(self) -> list[Value]:
        # This sign makes the Jacobian one formula for both models, as Σ is −Γ/2 plus constants.
        sign = -1 if self.system.gaussian else 1
        return [self._concentration(i, j, sign) for i, j in self.system.fill]

    def _weighted(self, block: Block, i: int, j: int) -> Value:
        return self.tape.sum(times=[(abs(block.weight), self.precision(block, i, j))])

    def jacobian(self) -> Matrix:
        sums: dict[tuple[int, int], tuple[list, list]] = {}
        for block in self.system.blocks:
            theta: Entries = {}
            scaled: Entries = {}
            touched = {vertex for _, *pair in block.inside for vertex in pair}
            for i, j in combinations_with_replacement(touched, 2):
                theta[i, j] = theta[j, i] = self.precision(block, i, j)
                scaled[i, j] = scaled[j, i] = self._weighted(block, i, j)
            for count, (e, i, j) in enumerate(block.inside):
                for f, k, m in block.inside[: count + 1]:
                    products = sums.setdefault((e, f), ([], []))[block.weight < 0]
                    products += (scaled[i, k], theta[j, m]), (scaled[i, m], theta[j, k])
        jacobian: Matrix = [[None] * len(self.x) for _ in self.x]
        for (e, f), (plus, minus) in sums.items():
            jacobian[e][f] = jacobian[f][e] = self.tape.sum(plus, minus)
        return jacobian

    def drift(self, direction: Values) -> list[Value]:
        """Σ w (Θ V Θ)_ij, for the direction as a matrix V."""
        tape, rates = self.tape, self.system.entries([None] * len(self.x), direction)
        sums: list[tuple[list, list]] = [([], []) for _ in self.x]
        for block in self.system.blocks:
            moving = {
                m: column
                for m in block.order
                if (column := [(k, v) for k in block.order if (v := rates.get((k, m))) is not None])
            }
            rows: dict[int, list[Value]] = {}  # of w Θ V
            for e, i, j in block.inside:
                if j in rows:
                    i, j = j, i
                elif i not in rows:
                    rows[i] = [
                        tape.sum([(self._weighted(block, i, k), rate) for k, rate in column])
                        for column in moving.values()
                    ]
                theta = [self.precision(block, m, j) for m in moving]
                sums[e][block.weight < 0].extend(zip(rows[i], theta, strict=True))
        return [tape.sum(plus, minus) for plus, minus in sums]

    def probe(self, weights: Values) -> Value:
        return self.tape.sum(zip(weights, self.x, strict=True))

    def probe_gradient(self, weights: Values) -> list[Value]:
        return list(weights)

    def other_chart(self) -> list[Value]:
        """The edge weights, from the precision matrix Σ w Θ."""
        factor = 2 if self.system.gaussian else -2
        pairs = self.system.data_pairs
        return [self._concentration(i, j, factor if i != j else 1) for i, j in pairs]
