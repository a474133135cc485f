"""Unknowns for a parametric model: as many as it has dimensions, and all of a size near 1."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from math import log2

import numpy as np
from flint import fmpq, fmpq_mat

from mldegree.algebra.quotients import Monomial, monomials
from mldegree.algebra.rationals import exact_matrix
from mldegree.algebra.splitting import MEMBERS, splitting_basis
from mldegree.models.parametric.parametrisation import Parametrisation

_FIXED_BITS = 10
# Coefficients within this power of two of 1 need no scaling, and smaller changes are not made.
_HARMLESS = 2
# Rounds of reweighting, which turn least squares into least absolute deviations.
_ROUNDS = 12
# Picks the smallest of the scalings that fit equally well.
_RIDGE = 1e-6


@dataclass(frozen=True)
class RescaledModel:
    """The model in the solver's units.

    Unknown k is the parameter `free[k]` over `scales[k]`, and every other parameter is `fixed`.
    The solver's matrix is Tᵀ M T for the model's M, where T is the `congruence`, which is diagonal
    unless a leading minor of M is zero. Its data are the counts, or n and then the upper triangle
    of n Tᵀ S T for a covariance and of n T⁻¹ S T⁻ᵀ for a concentration matrix.
    """

    free: tuple[int, ...]
    scales: tuple[Fraction, ...]
    fixed: dict[int, Fraction]
    congruence: tuple[tuple[Fraction, ...], ...]


def choose_chart(
    model: Parametrisation, rng: np.random.Generator, short: bool = False
) -> RescaledModel:
    """With `short`, the fixed values have as few digits as will do, which other programs need."""
    exponents = _balancing_exponents(model)
    scales = [Fraction(2) ** exponent for exponent in exponents]
    units = scales[model.variables :]
    for bits in count(0 if short else _FIXED_BITS):
        tops = rng.choice([-1, 1], model.variables) * rng.uniform(0.6, 1.4, model.variables)
        fixed = {
            i: scales[i] * (Fraction(round(top * 2**bits), 2**bits) if bits else 1)
            for i, top in enumerate(tops)
            if i not in model.free
        }
        if not fixed or model.is_reached_with(fixed):
            break
    congruence = () if model.is_discrete else _congruence(model, units, rng)
    return RescaledModel(model.free, tuple(scales[i] for i in model.free), fixed, congruence)


def splitting_of(
    model: Parametrisation, chart: RescaledModel, rng: np.random.Generator
) -> np.ndarray | None:
    """A further change of basis that makes the chart's matrices block diagonal, if there is one."""
    change, members = exact_matrix(np.array(chart.congruence, object)), []
    for _ in range(MEMBERS):
        point = list(map(fmpq, rng.integers(1, 2**20, max(model.variables, 1)).tolist()))
        member = fmpq_mat(model.size, model.size)
        for (i, j), entry in zip(model.pairs, model.entries, strict=True):
            member[i, j] = member[j, i] = entry.top(*point) / (entry.bottom(*point) or 1)
        members.append(change.transpose() * member * change)
    return splitting_basis(members)


def _congruence(
    model: Parametrisation, units: list[Fraction], rng: np.random.Generator
) -> tuple[tuple[Fraction, ...], ...]:
    mixing = np.eye(model.size, dtype=int).astype(object)
    if not model.has_pivots():
        below = rng.integers(2**15, 2**16, mixing.shape) * rng.choice([-1, 1], mixing.shape)
        mixing = mixing + np.tril(below, -1).astype(object) * Fraction(1, 2**16)
    return tuple(tuple(entry / units[i] for entry in row) for i, row in enumerate(mixing))


def _balancing_exponents(model: Parametrisation) -> list[int]:
    """Powers of two for the parameters, and then for the rows, that bring most terms near 1.

    This is Morgan's scaling, by least absolute deviations: one tiny constant must move nothing.
    """
    kept = model.variables + (0 if model.is_discrete else model.size)
    groups = _groups_of_terms(model)
    sizes = [_log_size(c) for group in groups for (c, _), _ in group]
    if max(map(abs, sizes), default=0) <= _HARMLESS:
        return [0] * kept
    equations = np.zeros((len(sizes), kept + len(groups)))
    each = iter(equations)
    for number, group in enumerate(groups):
        has_own_size = not all(rows for _, rows in group)
        for (_, powers), rows in group:
            equation = next(each)
            equation[list(powers)] = list(powers.values())
            equation[kept + number] = -1 if has_own_size else 0
            for row in rows:
                equation[model.variables + row] -= 1
    weights, ridge = np.ones(len(sizes)), _RIDGE * np.eye(equations.shape[1])
    for _ in range(_ROUNDS):
        weighted = equations.T * weights
        exponents = np.linalg.solve(weighted @ equations + ridge, -weighted @ sizes)
        weights = 1 / np.maximum(np.abs(equations @ exponents + sizes), 1)
    return [round(exponent) for exponent in exponents[:kept]]


def _groups_of_terms(model: Parametrisation) -> list[list[tuple[Monomial, tuple[int, ...]]]]:
    """Terms that should be of one size, each with the rows of the matrix whose units it has.

    The factor of a probability matters only in their sum, so each polynomial is a group there.
    """
    if model.is_discrete:
        total = monomials(sum(model.entries[1:], model.entries[0]).top)
        polynomials = [total, *(terms for pair in model.terms for terms in pair)]
        return [[(term, ()) for term in terms] for terms in polynomials if len(terms) > 1]
    groups: list[list[tuple[Monomial, tuple[int, ...]]]] = []
    for entry, pair, (top, bottom) in zip(model.entries, model.pairs, model.terms, strict=True):
        groups.append([(term, pair) for term in top])
        if not entry.bottom.is_one():
            groups[-1] += [(term, ()) for term in bottom]
    return groups


def _log_size(number: Fraction) -> float:
    return log2(abs(number.numerator)) - log2(number.denominator)
