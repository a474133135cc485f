"""The point rule of docs/trace-line.md, which is checked by a rank modulo a prime.

It asks for a concentration matrix at which the held data of one vertex are zero, and the held data
of all remaining vertices have independent derivatives. By Hensel's lemma such a matrix lifts from
any prime to the complex numbers. So an unlucky draw can only make the rule fail.
"""

import numpy as np
from flint import nmod_mat

from mldegree.graphs.masks import members

_PRIME = 2**31 - 1  # two products add up within 64 bits


class VanishingRows:
    """An extremal model is written with an apex, which is joined to all and has variance 0."""

    def __init__(self, neighbours: list[int], is_extremal: bool, rng: np.random.Generator) -> None:
        self._neighbours, self._rng = neighbours, rng
        self._apex = [len(neighbours)] if is_extremal else []
        self._size = len(neighbours) + len(self._apex)
        pairs = [(i, j) for j, around in enumerate(neighbours) for i in members(around) if i < j]
        pairs += [(i, i) for i in range(len(neighbours))]
        pairs += [(i, apex) for apex in self._apex for i in range(self._size)]
        self._first, self._second = np.array(pairs).T

    def fits(self, remaining: int, vertex: int, moving_ends: int) -> bool:
        held_ends = self._neighbours[vertex] & remaining & ~moving_ends
        if any(not self._neighbours[v] & ~held_ends & ~(1 << vertex) for v in members(held_ends)):
            return False  # nothing would move the covariance with that end away from zero
        zeros = {vertex: [vertex, *members(held_ends), *self._apex]}
        zeros |= {apex: [vertex, apex] for apex in self._apex}
        covariance = self._random_covariance(zeros)
        if covariance is None:
            return False
        first, second = self._first, self._second
        is_left, is_moving = np.zeros((2, self._size), bool)
        is_left[[*members(remaining), *self._apex]] = True
        is_moving[list(members(moving_ends))] = True
        moves = (first == vertex) & is_moving[second] | (second == vertex) & is_moving[first]
        held = is_left[first] & is_left[second] & ~moves
        rows, columns = covariance[first[held]], covariance[second[held]]
        jacobian = rows[:, first] * columns[:, second] + rows[:, second] * columns[:, first]
        return bool(_modular(jacobian).rank() == len(jacobian))

    def _random_covariance(self, zeros: dict[int, list[int]]) -> np.ndarray | None:
        """K⁻¹ for a K of the model, with these zeros in these rows. None if K came out singular.

        A vector is a multiple of row v if its product with K is zero off v, which is linear in K.
        """
        first, second, places = self._first, self._second, np.arange(len(self._first))
        conditions = []
        for vertex, vanishing in zeros.items():
            row = self._rng.integers(1, _PRIME, self._size)
            row[vanishing] = 0
            product = np.zeros((self._size, len(places)), int)
            product[first, places], product[second, places] = row[second], row[first]
            conditions.append(np.delete(product, vertex, axis=0))
        basis, _ = _modular(np.vstack(conditions)).nullspace()
        entries = basis * _modular(self._rng.integers(1, _PRIME, (len(places), 1)))
        concentration = np.zeros((self._size, self._size), int)
        concentration[first, second] = concentration[second, first] = _integers(entries)[:, 0]
        try:
            return _integers(_modular(concentration).inv())
        except ZeroDivisionError:
            return None


def _modular(matrix: np.ndarray) -> nmod_mat:
    return nmod_mat(matrix.tolist(), _PRIME)


def _integers(matrix: nmod_mat) -> np.ndarray:
    return np.array(list(map(int, matrix.entries()))).reshape(matrix.nrows(), -1)
