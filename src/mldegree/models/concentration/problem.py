"""The counting problem of a linear concentration model, and the degrees that need no solving."""

from __future__ import annotations

import logging
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from mldegree.errors import InputError, LimitError
from mldegree.models.concentration import exact_degrees
from mldegree.models.concentration.balance import Balance
from mldegree.models.concentration.conditioning import conditioned
from mldegree.models.concentration.matroid import diagonal_degree
from mldegree.models.concentration.model import LinearModel
from mldegree.models.interface import Formulated, Piece, Problem

if TYPE_CHECKING:
    from mldegree.counts import Fibre
    from mldegree.models.starts import ModelStart
    from mldegree.solver.system import System

# In one evaluation of the Jacobian. A count takes about a hundred bytes of memory for each.
MAX_OPERATIONS = 25_000_000


@dataclass(frozen=True)
class LinearProblem(Problem):
    """The ML degree of a linear concentration model or, with `variety`, the degree of L⁻¹.

    If `congruence` is a matrix T, `model` spans the matrices TᵀKT of the user's `original`.
    """

    model: LinearModel
    variety: bool = False
    original: LinearModel | None = None
    congruence: list[list[Fraction]] | None = field(default=None, compare=False)

    @classmethod
    def conditioned(cls, original: LinearModel, variety: bool = False) -> LinearProblem:
        model, congruence = conditioned(original)
        return cls(model, variety, original, congruence)

    def system(self, rng: np.random.Generator) -> System:
        from mldegree.models.concentration.system import LinearSystem

        require_solvable_size(self.model, self.variety)
        system = LinearSystem(self, rng)
        system.split(rng)
        return system

    def identity(self) -> str:
        # Hexadecimal, as Python writes only so many decimal digits.
        matrices = [
            [(*pair, hex(q.numerator), hex(q.denominator)) for pair, q in sorted(matrix.items())]
            for matrix in self.model.entries
        ]
        return f"{'variety' if self.variety else 'linear'} {self.model.size} {matrices}"

    def constant_bits(self, solutions: int = 0) -> int:
        model = self.original or self.model
        return exact_degrees.constant_bits(model, self.variety) if model.has_constants else 0

    def exact_degree(self) -> int | None:
        model = self.original or self.model
        if model.dimension <= 2:
            return exact_degrees.pencil_degree(model, self.variety)
        return 0 if not self.variety and exact_degrees.has_no_critical_point(model) else None

    def generic_relative(self) -> Problem | None:
        try:
            relative = LinearModel.generic(self.model.size, self.model.dimension)
            require_solvable_size(relative, variety=False)
        except LimitError:
            return None
        return LinearProblem(relative)

    def polynomials(self, form: str, seed: int) -> Formulated:
        from mldegree.models.concentration.polynomials import LinearPolynomials

        if form == "minors":
            raise InputError("The form 'minors' is for the ML degree of a graph.")
        balance = Balance(self.model)
        writer = LinearPolynomials(replace(self, model=balance.model), seed)
        return Formulated(writer.system(), lambda points: balance.restore(writer.fibre(points)))

    def start(self, fibre: Fibre) -> ModelStart:
        from mldegree.models.concentration.start import LinearStart

        return LinearStart(self, fibre)


def only_piece(model: LinearModel, variety: bool, reduce: bool) -> Piece:
    """Both degrees of a diagonal model come from its matroid (Sturmfels–Uhler, Cor. 3.3)."""
    if not model.is_definite:
        logging.getLogger("mldegree").warning(
            "No positive definite member of the space was found, so it may be no statistical "
            "model. Its complex critical points are counted all the same."
        )
    value = LinearProblem(model, variety).exact_degree()
    # With no solution to start from, an engine has nothing to solve even without `reduce`.
    if value == 0 or (reduce and value):
        return Piece.exactly(value)
    if reduce and model.is_diagonal:
        with suppress(LimitError):
            return Piece.exactly(diagonal_degree(model))
    require_solvable_size(model, variety)
    return Piece(problem=LinearProblem.conditioned(model, variety))


def require_solvable_size(model: LinearModel, variety: bool) -> None:
    """Refuse equations that would take minutes and gigabytes only to be written down."""
    size, dimension = model.size, model.dimension
    terms = sum(map(len, model.entries))
    rows = sum(len({index for pair in matrix for index in pair}) for matrix in model.entries)
    # The derivatives Σ B Σ, and their traces against the slices, which are dense for the variety.
    derivatives = 2 * terms * size + rows * size**2 // 2
    traces = dimension**2 * size**2 // 2 if variety else dimension * terms // 2
    if derivatives + traces > MAX_OPERATIONS:
        subject = "the degree of the variety" if variety else "the ML degree"
        raise LimitError(
            f"The equations for {subject} are too large: with {dimension} matrices of size {size}, "
            f"their Jacobian takes {derivatives + traces:,} operations, past the limit of "
            f"{MAX_OPERATIONS:,}."
        )
