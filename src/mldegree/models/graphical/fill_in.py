"""The completion problem of a graph, in the entries that a chordal cover fills in.

By Theorem 4.7 of the Hüsler–Reiss paper, the solutions are the critical points of
Σ w log det CM(Γ_B), over the cover's blocks B with weights w. With Θ the block's own precision
matrix, equation ij is Σ w Θ_ij = 0, and the Jacobian entry (ij, kl) is a constant times
Σ w (Θ_ik Θ_jl + Θ_il Θ_jk). The Gaussian system has Σ_B in place of CM(Γ_B): it is the extremal
system of the cone over the graph, written from the apex (Proposition 4.11).
"""

from itertools import combinations_with_replacement

import numpy as np

from mldegree.counts import Fibre
from mldegree.graphs.covers import Cover
from mldegree.graphs.trace_line import TraceLine
from mldegree.models.graphical.problem import GraphProblem
from mldegree.options import Model
from mldegree.solver.programs.elimination import Matrix
from mldegree.solver.programs.tape import Tape, Value, Values
from mldegree.solver.system import Point, Scalings, System, coarse, random_complex

Entries = dict[tuple[int, int], Value]
# Bordering widens the balls of a large inverse at every vertex, far more than a sweep does.
_LARGEST_BORDERED = 12
# Its modulus at the base points. Larger ones take more steps, and smaller ones mix too little.
_CORRELATION = 0.75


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
        self.features = len(self.probed)
        # Separators come first, so that each clique's inverse can be built on one of theirs.
        self.blocks = []
        for block in sorted(cover.blocks, key=len):
            inside = [(e, i, j) for e, (i, j) in enumerate(self.fill) if i in block and j in block]
            if inside:
                self.blocks.append((block, cover.blocks[block], inside))

    def at(self, tape: Tape, x: Values, p: Values) -> Point:
        return FillInPoint(self, tape, x, p)

    def entries(self, x: Values, p: Values) -> Entries:
        """The symmetric partial matrix that holds these unknowns and parameters."""
        entries: Entries = {}
        for (i, j), value in zip(self.fill + self.data_pairs, [*x, *p], strict=True):
            entries[i, j] = entries[j, i] = value
        return entries

    def base_points(self, rng: np.random.Generator) -> np.ndarray:
        """Rescaling the variables makes the variances anything, so only correlations are random."""
        bases = super().base_points(rng)
        if self.gaussian:
            bases = coarse(_CORRELATION * bases)
            bases[:, len(self.problem.edges) :] = [[1], [1j]]
        return bases

    def first_scalings(self, rng: np.random.Generator, count: int) -> Scalings:
        """Multiply each Gaussian variable by a power of i.

        The variances then go from ±1 to i, and stay far from 0, where many solutions have a pole.
        """
        if not self.gaussian:
            return super().first_scalings(rng, count)
        units = rng.choice([1, 1j, -1, -1j], (count, self.problem.vertices))
        data, fill = (
            units[:, np.array(pairs)].prod(axis=2) for pairs in (self.data_pairs, self.fill)
        )
        return Scalings(data, fill, fill[:, self.probed])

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


class FillInPoint(Point):
    def __init__(self, system: FillInSystem, tape: Tape, x: Values, p: Values) -> None:
        self.system, self.tape, self.x = system, tape, x
        self._inverses = _BlockInverses(tape, system.entries(x, p), system.gaussian)
        self.blocks = [(b, w, inside, self.precision(b)) for b, w, inside in system.blocks]

    def precision(self, block: frozenset[int]) -> Entries:
        """That of one block: its inverse or, if extremal, half its Θ."""
        return self._inverses.of(block)

    def residual(self) -> list[Value]:
        # This sign makes the Jacobian one formula for both models, as Σ is −Γ/2 plus constants.
        sign = -1 if self.system.gaussian else 1
        terms: list[list[tuple[float, Value]]] = [[] for _ in self.x]
        for _, weight, inside, theta in self.blocks:
            for e, i, j in inside:
                terms[e].append((sign * weight, theta[i, j]))
        return [self.tape.sum(times=row) for row in terms]

    def _weighted(self, weight: int, theta: Entries) -> Entries:
        if abs(weight) == 1:
            return theta
        return {at: self.tape.sum(times=[(abs(weight), value)]) for at, value in theta.items()}

    def jacobian(self) -> Matrix:
        sums: dict[tuple[int, int], tuple[list, list]] = {}
        for _, weight, inside, theta in self.blocks:
            scaled = self._weighted(weight, theta)
            for count, (e, i, j) in enumerate(inside):
                for f, k, m in inside[: count + 1]:
                    products = sums.setdefault((e, f), ([], []))[weight < 0]
                    products += (scaled[i, k], theta[j, m]), (scaled[i, m], theta[j, k])
        jacobian: Matrix = [[None] * len(self.x) for _ in self.x]
        for (e, f), (plus, minus) in sums.items():
            jacobian[e][f] = jacobian[f][e] = self.tape.sum(plus, minus)
        return jacobian

    def drift(self, direction: Values) -> list[Value]:
        """Σ w (Θ V Θ)_ij, for the direction as a matrix V."""
        tape, rates = self.tape, self.system.entries([None] * len(self.x), direction)
        sums: list[tuple[list, list]] = [([], []) for _ in self.x]
        for block, weight, inside, theta in self.blocks:
            scaled = self._weighted(weight, theta)
            rows: dict[int, list[Value]] = {}
            for e, i, j in inside:
                if j in rows:
                    i, j = j, i
                elif i not in rows:
                    rows[i] = [
                        tape.sum([(scaled[i, k], rates.get((k, m))) for k in block]) for m in block
                    ]
                sums[e][weight < 0].extend(zip(rows[i], [theta[m, j] for m in block], strict=True))
        return [tape.sum(plus, minus) for plus, minus in sums]

    def probe(self, weights: Values) -> Value:
        return self.tape.sum(zip(self.probe_gradient(weights), self.x, strict=True))

    def probe_gradient(self, weights: Values) -> list[Value]:
        by_unknown = dict(zip(self.system.probed, weights, strict=True))
        return list(map(by_unknown.get, range(len(self.x))))

    def other_chart(self) -> list[Value]:
        """The edge weights, from the precision matrix Σ w Θ."""
        system = self.system
        terms: dict[tuple[int, int], list] = {pair: [] for pair in system.data_pairs}
        for block, weight in system.cover.blocks.items():
            for pair, value in self.precision(block).items():
                terms.get(pair, []).append((weight, value))
        factor = 2 if system.gaussian else -2
        return [
            self.tape.sum(times=[(w * (factor if i != j else 1), value) for w, value in row])
            for (i, j), row in terms.items()
        ]


class _BlockInverses:
    """Precision matrices of sets of vertices, each made from a smaller one by adding a vertex.

    Regressing the new vertex on the others gives coefficients u and a residual variance d, and adds
    u uᵀ / d. A block's determinant is the product of its d, so a finite ball for 1/d proves it
    nonzero. An extremal block is regressed from one of its own vertices, and gives half its Θ.
    """

    def __init__(self, tape: Tape, entries: Entries, gaussian: bool) -> None:
        self.tape, self.entries, self.gaussian = tape, entries, gaussian
        self.known: dict[frozenset[int], Entries] = {frozenset(): {}}

    def of(self, block: frozenset[int]) -> Entries:
        if block not in self.known and len(block) > _LARGEST_BORDERED:
            self.known[block] = self._sweep(sorted(block))
        elif block not in self.known:
            added = self._last_vertex(block)
            self.known[block] = self._border(sorted(block - {added}), added)
        return self.known[block]

    def _sweep(self, vertices: list[int]) -> Entries:
        """Gauss–Jordan elimination, whose pivots are the same residual variances d."""
        tape, entries, root = self.tape, self.entries, vertices[0]
        inner = vertices if self.gaussian else vertices[1:]
        pairs = list(combinations_with_replacement(inner, 2))
        matrix: Entries = {}
        # Sweeping every pivot turns a symmetric matrix into minus its inverse.
        for i, j in pairs:
            if self.gaussian:
                terms = [(-1, entries[i, j])]
            else:
                terms = [(1, entries.get((i, j))), (-1, entries[root, i]), (-1, entries[root, j])]
            matrix[i, j] = matrix[j, i] = tape.sum(times=terms)
        for k in inner:
            inverse = tape.reciprocal(times=[(-1, matrix[k, k])])
            scaled = {i: tape.sum((), [(matrix[i, k], inverse)]) for i in inner if i != k}
            for i, j in pairs:
                if k not in (i, j):
                    entry = tape.sum((), [(scaled[i], matrix[k, j])], [(1, matrix[i, j])])
                    matrix[i, j] = matrix[j, i] = entry
            for i, value in scaled.items():
                matrix[i, k] = matrix[k, i] = value
            matrix[k, k] = inverse
        if not self.gaussian:
            for i in [*inner, root]:
                row = [(-1, matrix[i, j]) for j in inner]
                matrix[i, root] = matrix[root, i] = tape.sum(times=row)
        return matrix

    def _last_vertex(self, block: frozenset[int]) -> int:
        for vertex in sorted(block):
            if block - {vertex} in self.known:
                return vertex
        return max(block - max(filter(block.issuperset, self.known), key=len))

    def _border(self, old: list[int], new: int) -> Entries:
        tape, entries, theta = self.tape, self.entries, self.of(frozenset(old))
        if self.gaussian:
            own = [(1.0, entries[new, new])]
            column = {i: entries[i, new] for i in old}
        elif not old:
            return {(new, new): None}
        else:
            root = old[0]
            own = [(2.0, entries[root, new])]
            column = {
                i: tape.sum(
                    times=[(1, entries[root, i]), (1, entries[root, new]), (-1, entries[i, new])]
                )
                for i in old[1:]
            }
        u = {i: tape.sum([(theta[i, j], g) for j, g in column.items()]) for i in column}
        inverse = tape.reciprocal(minus=[(u[i], g) for i, g in column.items()], times=own)
        bordered: Entries = {(new, new): inverse}
        if not self.gaussian and not column:
            bordered[root, root] = inverse
            bordered[root, new] = bordered[new, root] = tape.sum(times=[(-1, inverse)])
            return bordered
        if not self.gaussian:
            u[root] = tape.sum(times=[(1, tape.one), *((-1, value) for value in u.values())])
        for count, i in enumerate(old):
            edge = bordered[i, new] = bordered[new, i] = tape.sum((), [(u[i], inverse)])
            for j in old[: count + 1]:
                bordered[i, j] = bordered[j, i] = tape.sum((), [(edge, u[j])], [(1, theta[i, j])])
        return bordered
