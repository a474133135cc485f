"""Exact facts about a parametrisation: which parameters it needs, and how long its constants are.

Ranks are taken at a random point modulo a random prime of 61 bits. The model's own text seeds that
choice, so no model can be written to defeat it.
"""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from heapq import nlargest
from itertools import combinations_with_replacement
from math import gcd, isqrt, lcm, log2, prod

from flint import fmpz, nmod, nmod_mat

from mldegree.algebra.quotients import Monomial, Quotient, monomials
from mldegree.errors import InputError


@dataclass(frozen=True, eq=False)
class Parametrisation:
    """`kind` is "covariance", "concentration" or "probabilities". A matrix has `size` rows."""

    kind: str
    size: int
    variables: int
    entries: tuple[Quotient, ...]

    @property
    def is_discrete(self) -> bool:
        return self.kind == "probabilities"

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """The place in the matrix of each entry."""
        return list(combinations_with_replacement(range(self.size), 2))

    @cached_property
    def terms(self) -> list[tuple[list[Monomial], list[Monomial]]]:
        """Those of each entry's numerator and denominator."""
        return [(monomials(entry.top), monomials(entry.bottom)) for entry in self.entries]

    @cached_property
    def uses(self) -> list[set[int]]:
        """The parameters that occur in each entry."""
        return [{i for _, powers in top + bottom for i in powers} for top, bottom in self.terms]

    @cached_property
    def free(self) -> tuple[int, ...]:
        """Parameters that alone reach almost all distributions, whatever the others are fixed at.

        Those that occur in few entries are kept first, as they make the equations sparse.
        """
        uses = Counter(i for parameters in self.uses for i in parameters)
        return tuple(sorted(self._independent(sorted(sorted(uses), key=uses.__getitem__), {})))

    def is_reached_with(self, fixed: Mapping[int, Fraction]) -> bool:
        """Whether the free parameters still suffice when the others have just these values."""
        try:
            return len(self._independent(self.free, fixed)) == len(self.free)
        except ZeroDivisionError:
            return False

    def require_likelihood(self) -> None:
        if not self.is_discrete:
            if not self._sample_matrix().det():
                raise InputError(
                    "The matrix is singular for all parameters, so the model has no likelihood."
                )
        elif not all(self.entries):
            place = [bool(entry) for entry in self.entries].index(False) + 1
            raise InputError(f"Probability {place} is zero for all parameters: leave it out.")
        elif not sum(value for value, _ in self._sample({})):
            raise InputError("The probabilities sum to zero for all parameters.")

    def has_pivots(self) -> bool:
        """Whether no leading minor of the matrix is zero for all parameters."""
        rows = self._sample_matrix().tolist()
        corners = ([row[:end] for row in rows[:end]] for end in range(1, self.size + 1))
        return all(nmod_mat(corner, self._prime).det() for corner in corners)

    def constant_bits(self, solutions: int) -> int:
        """A degree times a height, which is how the separation of roots grows.

        What may nearly degenerate is the determinant, or a meeting of one more hypersurface
        p_i = 0 than there are dimensions.
        """
        # The denominator of a polynomial is no constant of the model, so a common factor is free.
        polynomials = [top for top, _ in self.terms] + [b for _, b in self.terms if b[0][1]]
        scale = lcm(*(c.denominator for terms in polynomials for c, _ in terms))
        integers = [[abs(int(c * scale)) for c, _ in terms] for terms in polynomials if terms]
        unit = gcd(*(number for numbers in integers for number in numbers))
        height, length = (log2(max(map(measure, integers)) // unit) for measure in (max, sum))
        direct: float = max(entry.degree for entry in self.entries)
        if self.is_discrete:  # By Hadamard's bound, many short terms count as a long one does.
            direct *= 2 * (len(self.free) + 1) * max(height + 1, length)
        else:
            direct *= self.size**2 * (height + 1)
        return int(max(direct, self._nested_power(solutions) * max(length, 1)))

    def _nested_power(self, solutions: int) -> int:
        """To what power a chain like 2x − 1, y − x⁹, z − y⁹ could raise a constant, twice over.

        Bézout's bound is the product of the degrees. But a chain brings solutions of its own: in
        every one that we built, three times its power, and more than the square of its power if it
        multiplies different parameters only. So the count bounds the chain too.
        """
        dimension, exponents = len(self.free), Counter[int]()
        for top, bottom in self.terms:
            for _, powers in top + bottom:
                exponents |= Counter(powers)
        degrees = [entry.degree for entry in self.entries if entry.degree]
        bezout, pure = (prod(nlargest(dimension, each)) for each in (degrees, exponents.values()))
        return max(min(2 * pure, solutions), 2 * min(bezout, isqrt(solutions)))

    @cached_property
    def _draws(self) -> tuple[int, list[int]]:
        draw = random.Random(repr(self.entries))
        while not fmpz(prime := draw.getrandbits(60) + 2**60).is_prime():
            pass
        return prime, [draw.randrange(1, prime) for _ in range(self.variables)]

    @property
    def _prime(self) -> int:
        return self._draws[0]

    def _sample(self, fixed: Mapping[int, Fraction]) -> list[tuple[nmod, dict[int, nmod]]]:
        """Each entry at the random point, with x_i ∂/∂x_i of it for each parameter that it has."""
        prime, numbers = self._draws
        x = [_residue(fixed.get(i, number), prime) for i, number in enumerate(numbers)]

        def evaluate(terms: list[Monomial]) -> tuple[nmod, dict[int, nmod]]:
            total = nmod(0, prime)
            slopes: dict[int, nmod] = defaultdict(lambda: nmod(0, prime))
            for coefficient, powers in terms:
                term = _residue(coefficient, prime) * prod(x[i] ** e for i, e in powers.items())
                total += term
                for i, exponent in powers.items():
                    slopes[i] += exponent * term
            return total, slopes

        sampled = []
        for top_terms, bottom_terms in self.terms:
            (top, above), (bottom, below) = evaluate(top_terms), evaluate(bottom_terms)
            value = top / bottom
            sampled.append(
                (value, {i: (above[i] - value * below[i]) / bottom for i in {*above, *below}})
            )
        return sampled

    def _sample_matrix(self) -> nmod_mat:
        matrix = nmod_mat(self.size, self.size, self._prime)
        for (i, j), (value, _) in zip(self.pairs, self._sample({}), strict=True):
            matrix[i, j] = matrix[j, i] = value
        return matrix

    def _independent(self, columns: Sequence[int], fixed: Mapping[int, Fraction]) -> list[int]:
        """The first of these parameters that are a basis. A common factor comes before all."""
        rows = [
            [value if self.is_discrete else 0, *(slopes.get(i, 0) for i in columns)]
            for value, slopes in self._sample(fixed)
        ]
        echelon, rank = nmod_mat([list(map(int, row)) for row in rows], self._prime).rref()
        pivots = [list(map(bool, row)).index(True) for row in echelon.tolist()[:rank]]
        return [columns[pivot - 1] for pivot in pivots if pivot]


def _residue(number: Fraction | int, prime: int) -> nmod:
    return nmod(number.numerator, prime) / number.denominator
