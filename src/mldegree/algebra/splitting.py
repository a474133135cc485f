"""Finds a basis in which a family of symmetric matrices is block diagonal.

A symmetry, such as the reversal of a Toeplitz matrix, splits a model into smaller blocks. Those are
several times cheaper to invert, and lose far fewer digits. The blocks are the spaces that belong to
the rational factors of det(t·A − B), for two random members A and B.
"""

from itertools import chain

import numpy as np
from flint import fmpq_mat, fmpq_poly

from mldegree.algebra.rationals import kernel_basis, primitive

MEMBERS = 3
LARGEST_SIZE = 40
# A basis with larger entries, or a larger condition number, would lose what the blocks gain.
_LARGEST_ENTRY, _WORST_CONDITION = 4, 10


def splitting_basis(members: list[fmpq_mat]) -> np.ndarray | None:
    """A small integer matrix T that splits TᵀMT further for these `MEMBERS` random members M.

    No leading minor of TᵀMT is zero for all M. Any invertible T gives an equivalent model, so a
    false split costs only time.

    >>> pairs = [fmpq_mat([[a, b], [b, a]]) for a, b in [(3, 1), (5, 2), (7, 1)]]
    >>> sorted(map(tuple, splitting_basis(pairs).T.tolist()))
    [(1, -1), (1, 1)]
    """
    first, second, third = members
    if first.nrows() > LARGEST_SIZE or not first.det():
        return None
    ratio = first.solve(second)
    _, factors = ratio.charpoly().factor()
    if len(factors) < 2:
        return None
    spaces = sorted(_kernel(_at(factor**power, ratio)) for factor, power in factors)
    basis = np.array([vector for space in spaces for vector in space], object).T
    if abs(basis).max() > _LARGEST_ENTRY or np.linalg.cond(basis.astype(float)) > _WORST_CONDITION:
        return None
    change = fmpq_mat(basis.tolist())
    split = (change.transpose() * third * change).tolist()
    corners = (fmpq_mat([row[:end] for row in split[:end]]) for end in range(1, len(split) + 1))
    is_sparser = sum(map(bool, chain(*split))) < sum(map(bool, third.entries()))
    return basis.astype(int) if is_sparser and all(corner.det() for corner in corners) else None


def _at(polynomial: fmpq_poly, matrix: fmpq_mat) -> fmpq_mat:
    identity, value = matrix**0, 0 * matrix
    for coefficient in reversed(polynomial.coeffs()):
        value = value * matrix + coefficient * identity
    return value


def _kernel(matrix: fmpq_mat) -> list[list[int]]:
    """In echelon form, which has small entries if a symmetry permutes the coordinates."""
    echelon, _ = fmpq_mat(kernel_basis(matrix.numer_denom()[0])).rref()
    return list(map(primitive, echelon.numer_denom()[0].tolist()))
