"""A generic fibre, made ready to be carried to any data."""

from abc import ABC, abstractmethod
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np
from flint import acb

from mldegree.counts import GraphFibre, LinearFibre
from mldegree.graphs.covers import Cover, chordal_cover
from mldegree.homotopy.fill_in import FillInSystem
from mldegree.homotopy.linear import LinearSystem
from mldegree.models.problems import GraphProblem, LinearProblem
from mldegree.points.chart_change import ChartChange
from mldegree.points.charts import Chart, CoefficientChart, FillChart, Sparse
from mldegree.points.edge_weights import EdgeWeightSystem
from mldegree.points.endgame import End

_CANCELLATION = 1e5


class Target(NamedTuple):
    """Data divided by powers of two. A matrix for them, times `units`, is one for the user's data.

    The parameters' rounding errors are in proportion to `sizes`.
    """

    parameters: np.ndarray
    sizes: np.ndarray
    units: np.ndarray | float


class Start(ABC):
    """The solutions at the parameters `source`, as matrices of this `size`.

    Most are `usual`, in the `first` chart. Those that it cannot hold are `hard`, in the `last`.
    """

    size: int
    source: np.ndarray
    usual: np.ndarray
    hard: np.ndarray
    first: Chart

    @property
    @abstractmethod
    def last(self) -> CoefficientChart: ...

    @abstractmethod
    def target(self, data: np.ndarray) -> Target: ...

    @abstractmethod
    def in_last_chart(self, points: np.ndarray, parameters: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def in_first_chart(self, end: End) -> list[acb]: ...


class GraphStart(Start):
    def __init__(self, problem: GraphProblem, fibre: GraphFibre) -> None:
        self.system = FillInSystem(problem, cover_of(problem, fibre))
        self.size, self.first = problem.vertices, FillChart(self.system)
        self.known = tuple(np.array(self.system.data_pairs).T)
        self.source, self.usual = fibre.data[self.known], fibre.solutions
        self.hard = np.empty((0, len(self.source)), complex)
        if fibre.tails is not None and (hard := fibre.tails.any(axis=1)).any():
            self.usual = fibre.solutions[~hard]
            self.hard = self._change(fibre.solutions[hard], self.source, fibre.tails[hard])

    @cached_property
    def last(self) -> CoefficientChart:
        basis = [self._reader(*pair) for pair in self.system.data_pairs]
        return CoefficientChart(self._edge_weights, self._edge_weights.size, basis, self._finish)

    def target(self, data: np.ndarray) -> Target:
        if self.system.gaussian:
            deviations = _power_of_two(np.sqrt(abs(data.diagonal())))
            units = np.outer(deviations, deviations)
            parameters = (data / units)[self.known]
            return Target(parameters, np.maximum(abs(parameters), 1), units)
        unit = float(_power_of_two(abs(data[self.known]).mean()))
        parameters = data[self.known] / unit
        # A small entry is often a difference of larger numbers, and has their rounding error.
        sizes = np.maximum(abs(parameters), np.minimum(_CANCELLATION * abs(parameters), 1))
        return Target(parameters, np.where(abs(parameters) > 1e-15, sizes, 1), unit)

    def in_last_chart(self, points: np.ndarray, parameters: np.ndarray) -> np.ndarray:
        return self._change(points, parameters.astype(complex))

    def in_first_chart(self, end: End) -> list[acb]:
        readers = (self._reader(*pair).items() for pair in self.system.fill)
        return [
            sum((end.sigma[i, j] * float(q * (1 + (i < j))) for (i, j), q in terms), acb(0))
            for terms in readers
        ]

    @cached_property
    def _edge_weights(self) -> EdgeWeightSystem:
        return EdgeWeightSystem(self.system)

    @cached_property
    def _change(self) -> ChartChange:
        return ChartChange(self.system)

    def _reader(self, i: int, j: int) -> Sparse:
        """The matrix whose trace against K⁻¹ is this entry of Σ or Γ, as in the edge weights."""
        terms = self._edge_weights.reader(i, j).terms
        return {(a, b): Fraction(q) for a, b, q in terms if a <= b}

    def _finish(self, inverses: np.ndarray, parameters: np.ndarray) -> np.ndarray:
        matrices = inverses
        if not self.system.gaussian:
            padded = np.pad(inverses, ((0, 0), (0, 1), (0, 1)))
            variances = padded.diagonal(axis1=1, axis2=2)
            matrices = variances[:, :, None] + variances[:, None, :] - 2 * padded
        matrices[:, *self.known] = matrices[:, *self.known[::-1]] = parameters
        return matrices


class LinearStart(Start):
    def __init__(self, problem: LinearProblem, fibre: LinearFibre) -> None:
        self.system = system = LinearSystem(problem, np.random.default_rng(0))
        self.size, self.source = system.size, fibre.statistics / system.balance.scales
        self.usual = fibre.solutions * system.balance.scales
        self.hard = self.usual[:0]
        basis = [
            {pair: q * Fraction(system.balance.units[pair] / scale) for pair, q in entries.items()}
            for entries, scale in zip(problem.model.entries, system.balance.scales, strict=True)
        ]
        self.first = self._chart = CoefficientChart(system, self.size, basis, self._finish)

    @property
    def last(self) -> CoefficientChart:
        return self._chart

    def target(self, data: np.ndarray) -> Target:
        data, basis = np.nan_to_num(data) / self.system.balance.units, self.system.array
        deviations = _power_of_two(np.sqrt(abs(data.diagonal())))
        sizes = np.tensordot(abs(basis), np.maximum(abs(data), np.outer(deviations, deviations)))
        unit = float(_power_of_two(sizes.mean()))
        return Target(
            np.tensordot(basis, data) / unit, sizes / unit, unit * self.system.balance.units
        )

    def in_last_chart(self, points: np.ndarray, parameters: np.ndarray) -> np.ndarray:
        return points

    def in_first_chart(self, end: End) -> list[acb]:
        return end.box

    def _finish(self, inverses: np.ndarray, parameters: np.ndarray) -> np.ndarray:
        return inverses


def cover_of(problem: GraphProblem, fibre: GraphFibre) -> Cover:
    """The chordal cover that a fibre is written in."""
    chordal = problem.edges + fibre.fill
    return Cover(
        fibre.fill, chordal_cover(problem.vertices, chordal, np.random.default_rng(0)).blocks
    )


def _power_of_two(sizes: np.ndarray) -> np.ndarray:
    """The nearest ones; a zero gets the largest of the others, or 1."""
    return np.exp2(np.round(np.log2(np.where(sizes > 0, sizes, np.max(sizes) or 1))))
