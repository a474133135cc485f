"""Runs a tape exactly, modulo a prime. A double is a fraction, so nothing is rounded.

What vanishes at a random point modulo a random prime of this size vanishes everywhere, but for a
chance of about 10⁻¹⁵.
"""

from collections.abc import Sequence

import numpy as np
from flint import fmpz, nmod, nmod_mat, nmod_poly

from mldegree.solver.kernels.operations import RECIPROCAL
from mldegree.solver.programs.tape import Tape, Values
from mldegree.solver.workers import SERIAL, Workers


def random_prime(rng: np.random.Generator) -> int:
    """Of 61 bits, and with a square root of −1, which a tape may use."""
    while True:
        candidate = 4 * int(rng.integers(2**58, 2**59)) + 1
        if fmpz(candidate).is_prime():
            return candidate


class ModularProgram:
    """A division by zero raises `ZeroDivisionError`."""

    def __init__(self, tape: Tape, outputs: Values, prime: int, workers: Workers = SERIAL) -> None:
        self.prime, self._workers = prime, workers
        instructions, self._outputs = tape.instructions(outputs)
        self._constants = [1, int(nmod(-1, prime).sqrt())]
        factors = {factor for *_, times in instructions for factor, _ in times}
        residues = {factor: self._residue(factor) for factor in factors}
        self._instructions = [
            (value, operation, plus, minus, [(residues[factor], a) for factor, a in times])
            for value, operation, plus, minus, times in instructions
        ]

    def _residue(self, factor: float) -> int:
        numerator, denominator = factor.as_integer_ratio()
        return numerator * pow(denominator, -1, self.prime) % self.prime

    def run(self, inputs: Sequence[int]) -> list[int]:
        values = dict(enumerate([*inputs, *self._constants]))
        for value, operation, plus, minus, times in self._instructions:
            total = 0
            for a, b in plus:
                total += values[a] * values[b]
            for a, b in minus:
                total -= values[a] * values[b]
            for factor, a in times:
                total += factor * values[a]
            if operation == RECIPROCAL:
                total = int(1 / nmod(total, self.prime))
            values[value] = total % self.prime
        return [0 if output is None else values[output] for output in self._outputs]

    def run_on_series(self, inputs: Sequence[nmod_poly], terms: int) -> list[nmod_poly]:
        """The same for power series, to so many terms."""
        zero = nmod_poly([], self.prime)
        constants = [nmod_poly([c], self.prime) for c in self._constants]
        values = {i: x.truncate(terms) for i, x in enumerate([*inputs, *constants])}
        for value, operation, plus, minus, times in self._instructions:
            self._workers.check_time()
            total = zero
            for a, b in plus:
                total += values[a].mul_low(values[b], terms)
            for a, b in minus:
                total -= values[a].mul_low(values[b], terms)
            for factor, a in times:
                total += values[a] * factor
            if operation == RECIPROCAL:
                if not total[0]:
                    raise ZeroDivisionError
                total = total.inverse_series_trunc(terms)
            values[value] = total
        return [zero if output is None else values[output] for output in self._outputs]


def random_solution(
    residual: ModularProgram,
    unknowns: int,
    parameters: int,
    rng: np.random.Generator,
    x: list[int] | None = None,
) -> tuple[list[int], list[int]] | None:
    """A random or given x, and random data p that it solves; None if it solves no data.

    `residual` has the inputs x and p, and must be affine in p. Then so is it on the combinations of
    a few random data whose coefficients sum to 1, and one of those makes it zero.
    """
    prime = residual.prime
    x = x or rng.integers(1, prime, unknowns).tolist()
    samples = rng.integers(1, prime, (unknowns + 1, parameters)).tolist()
    columns = nmod_mat([[*residual.run(x + p), 1] for p in samples], prime).transpose()
    if columns.rank() <= unknowns:
        return None
    coefficients = columns.solve(nmod_mat([[0]] * unknowns + [[1]], prime))
    return x, list(map(int, (coefficients.transpose() * nmod_mat(samples, prime)).entries()))


def pivot_rows(matrix: Sequence[Sequence[int]], prime: int) -> list[int] | None:
    """An order of the rows in which no leading minor is zero, as near the given one as may be.

    None if the matrix is singular.
    """
    waiting = dict(enumerate(map(list, matrix)))
    order = []
    for column in range(len(matrix)):
        chosen = next((i for i, row in waiting.items() if row[column]), None)
        if chosen is None:
            return None
        pivot = waiting.pop(chosen)
        inverse = pow(pivot[column], -1, prime)
        for i, row in waiting.items():
            factor = row[column] * inverse % prime
            waiting[i] = [(a - factor * b) % prime for a, b in zip(row, pivot, strict=True)]
        order.append(chosen)
    return order
