"""The counting problem of a parametric model."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from mldegree.counts import Fibre
from mldegree.errors import InputError
from mldegree.models.concentration.model import LinearModel
from mldegree.models.interface import Formulated, Problem
from mldegree.models.parametric.chart import RescaledModel, choose_chart, splitting_of
from mldegree.models.parametric.likelihoods import DiscreteLikelihood, GaussianLikelihood
from mldegree.models.parametric.line import moving_datum, probed_ratio
from mldegree.models.parametric.parametrisation import Parametrisation
from mldegree.solver.scores import Scores, ScoreSystem

if TYPE_CHECKING:
    from mldegree.models.parametric.model import ParametricModel
    from mldegree.models.starts import ModelStart

# The scaled trace test goes at least this far below its smallest term.
_LEAST_BITS = 100
# Past this, its digits cost more than a small slice saves.
_AFFORDABLE_BITS = 200


@dataclass(frozen=True)
class ParametricProblem(Problem):
    model: ParametricModel

    def system(self, rng: np.random.Generator) -> ParametricSystem:
        parametrisation = self.model.parametrisation
        return ParametricSystem(parametrisation, choose_chart(parametrisation, rng), rng)

    def start(self, fibre: Fibre) -> ModelStart:
        from mldegree.models.parametric.discrete_start import DiscreteStart
        from mldegree.models.parametric.gaussian_start import GaussianStart

        start = DiscreteStart if self.model.parametrisation.is_discrete else GaussianStart
        return start(self, fibre)

    def identity(self) -> str:
        return json.dumps(self.model.to_dict())

    def constant_bits(self, solutions: int = 0) -> int:
        if self.model.is_generic:
            return 0
        return max(_LEAST_BITS, self.model.parametrisation.constant_bits(solutions))

    def generic_relative(self) -> Problem | None:
        """For a linear space of matrices, a random one of its size and dimension."""
        space = self.model.parametrisation
        degrees = {sum(powers.values()) for top, _ in space.terms for _, powers in top}
        if space.is_discrete or degrees != {1} or not all(e.is_affine for e in space.entries):
            return None
        generic = LinearModel.generic(space.size, len(space.free))
        return self.model.from_linear(generic, space.kind).problem()

    def polynomials(self, form: str, seed: int) -> Formulated:
        from mldegree.models.parametric.polynomials import ParametricPolynomials

        if form == "minors":
            raise InputError("The form 'minors' is for the ML degree of a graph.")
        return ParametricPolynomials(self.model, seed).formulated()


class ParametricSystem(ScoreSystem):
    ratio: tuple[int, int] | None = None  # of two probabilities, as one more feature

    def __init__(
        self, model: Parametrisation, chart: RescaledModel, rng: np.random.Generator
    ) -> None:
        self.chart, self._model = chart, model
        likelihood: Callable[..., Scores] = DiscreteLikelihood
        if not model.is_discrete:
            likelihood = partial(GaussianLikelihood, splitting=splitting_of(model, chart, rng))
        data = len(model.entries) if model.is_discrete else 1 + len(model.entries)
        is_affine = all(entry.is_affine for entry in model.entries)
        super().__init__(partial(likelihood, model, chart), len(chart.free), data, rng, is_affine)

    def narrow(self, rng: np.random.Generator) -> None:
        """Move one datum and read one ratio, as far as that is valid and likely to pay."""
        if not self.has_solutions or 2 * self._model.constant_bits(0) > _AFFORDABLE_BITS:
            return
        self.ratio = probed_ratio(self._model, self.suffices, rng)
        if self.ratio:
            self.probed, self.features = [self.features], self.features + 1
        datum = moving_datum(self._model, self.ratio, self.suffices, rng)
        if datum is not None:
            self.moving = [datum]
        self.is_narrowed = self.ratio is not None or datum is not None

    def least_bits(self, solutions: int) -> int:
        """A hidden solution may feel one datum, or move one ratio, as faintly again as it hides."""
        return 2 * self._model.constant_bits(solutions) if self.is_narrowed else 0

    def fibre(self, p: np.ndarray, solutions: np.ndarray, tails: np.ndarray | None = None) -> Fibre:
        """In the solver's units. Its choices are the chart, which says what those are."""
        return Fibre(p, solutions, tails, self.chart)
