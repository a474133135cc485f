"""Linear concentration models: trace(K(λ)⁻¹ A_i) = t_i for i = 1, …, d.

With the basis matrices as the A_i these are the likelihood equations, (3) of Sturmfels and Uhler.
With generic A_i they cut the variety L⁻¹ by a generic affine space, and so count its degree.
"""

import numpy as np
from flint import fmpq_mat

from mldegree.algebra.rationals import exact_matrix, fraction_array
from mldegree.algebra.splitting import LARGEST_SIZE, MEMBERS, splitting_basis
from mldegree.counts import Fibre
from mldegree.models.concentration.balance import Balance
from mldegree.models.concentration.equations import ConcentrationSystem, ExactMatrix
from mldegree.models.concentration.problem import LinearProblem
from mldegree.solver.system import coarse, random_complex


class LinearSystem(ConcentrationSystem):
    """The unknowns and parameters are those of the balanced model."""

    loops_suffice = False
    features = 2

    def __init__(self, problem: LinearProblem, rng: np.random.Generator) -> None:
        model, self.variety = problem.model, problem.variety
        self.size, self.unknowns, self.parameters = model.size, model.dimension, model.dimension
        self.symmetric = 0 if self.variety else self.unknowns
        self.weights = np.full(self.unknowns, -1)
        self.balance = Balance(model)
        self.array = self.balance.basis.astype(float)
        self.basis = [ExactMatrix.of(matrix) for matrix in self.balance.basis]
        self.slice_array = (
            self._random_symmetric(rng, self.unknowns) if self.variety else self.array
        )
        self.slices = list(map(ExactMatrix.of, self.slice_array)) if self.variety else self.basis
        self.moving = list(range(self.parameters))
        self._probe_array = self._random_symmetric(rng, self.features)
        self.probe_parts = list(map(ExactMatrix.of, self._probe_array))

    def split(self, rng: np.random.Generator) -> None:
        """Work in a basis in which K is block diagonal, if there is one. No solution changes."""
        if self.size > LARGEST_SIZE:
            return
        rows = exact_matrix(self.balance.basis.reshape(self.unknowns, -1))
        members = exact_matrix(rng.integers(1, 2**20, (MEMBERS, self.unknowns))) * rows
        basis = splitting_basis([fmpq_mat(self.size, self.size, row) for row in members.tolist()])
        if basis is None:
            return
        change = exact_matrix(basis)

        def changed(matrices: np.ndarray) -> list[ExactMatrix]:
            products = (change.transpose() * exact_matrix(matrix) * change for matrix in matrices)
            return [ExactMatrix.of(fraction_array(product)) for product in products]

        self.basis = changed(self.balance.basis)
        self.slices = changed(self.slice_array) if self.variety else self.basis
        self.probe_parts = changed(self._probe_array)

    def _random_symmetric(self, rng: np.random.Generator, count: int) -> np.ndarray:
        square = coarse(rng.normal(size=(count, self.size, self.size)) / (2 * self.size))
        return square + square.transpose(0, 2, 1)

    def start_pairs(self, rng: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        x = random_complex(rng, count, self.unknowns)
        covariance = np.linalg.inv(np.tensordot(x, self.array, 1))
        p = np.tensordot(covariance, self.slice_array, ([1, 2], [1, 2]))
        scale = np.abs(p).mean(axis=1, keepdims=True)
        return x * scale, p / scale

    def fibre(self, p: np.ndarray, solutions: np.ndarray, tails: np.ndarray | None = None) -> Fibre:
        """Its data are the statistics t. For the variety, its choices are the A_i."""
        slices = self.slice_array if self.variety else None
        return self.balance.restore(Fibre(p, solutions, tails, slices))
