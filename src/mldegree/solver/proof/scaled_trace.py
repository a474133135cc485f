"""The trace test again, to a precision that grows with the constants of the model.

Constants can put a model very near one of lower degree. The extra solution is then huge or hides in
a tiny region, and its term is tiny at every base point. The other solutions satisfy the identity to
within that term, so no fixed tolerance sees it. But how near a model can be to a degenerate one
without being degenerate is limited by its size and the height of its constants.
"""

from collections.abc import Sequence
from enum import Enum, auto
from math import log2

import numpy as np
from flint import acb, arb

from mldegree.precision import working_bits
from mldegree.solver.programs.arb import exact_sum
from mldegree.solver.proof.boxes import EFFORTS
from mldegree.solver.proof.ledger import Ledger
from mldegree.solver.proof.refinement import Refiner
from mldegree.solver.proof.trace import SHARE, compare, refutes
from mldegree.solver.workers import Workers

# About the bits that a term has in six doubles. More cost many times as much.
_COMPILED_BITS = 250
_COMPILED_EFFORTS = EFFORTS[:-1]
_DOUBLE_BITS = 50


class Outcome(Enum):
    PASSED = auto()
    REFUTED = auto()  # a point of the fibre or of the slice is missing
    UNDECIDED = auto()


def cheaper_side(sides: Sequence[tuple[Ledger, Ledger]]) -> tuple[Ledger, Ledger]:
    """The base point whose terms span the fewer digits."""
    return min(sides, key=lambda side: _bits_of_sum(side[0], side[1], bits=0))


def needs_arb(fibre: Ledger, cut: Ledger, bits: int) -> bool:
    """Whether the test is beyond the compiled balls, and so about twenty times slower."""
    return _bits_of_sum(fibre, cut, bits) > _COMPILED_BITS


def scaled_trace_test(fibre: Ledger, cut: Ledger, bits: int, workers: Workers) -> Outcome:
    """Test the identity at one base point, to 2^−bits times its smallest term."""
    needed = _bits_of_sum(fibre, cut, bits)
    # Going only as far as is cheap at first shows most gaps long before the full price is paid.
    precision = min(needed, _COMPILED_BITS)
    goal = _smallest_term(fibre, cut) * 2.0 ** (needed - precision - bits)
    for ledger in fibre, cut:
        ledger.sharpen(SHARE * goal, workers, _COMPILED_EFFORTS)
    evidence = compare(fibre.terms, cut.terms)
    if refutes(evidence):
        return Outcome.REFUTED
    if precision == needed and evidence.tolerance < goal:
        return Outcome.PASSED
    with working_bits(2 * needed + 1024):
        sides = [_Side(ledger, workers) for ledger in (fibre, cut)]
        tolerance = arb(2) ** -bits * _smallest_term(fibre, cut)
        precision = min(2 * precision, needed)
        while precision <= 4 * needed:
            share = tolerance * arb(2) ** max(needed - precision, 0)
            gap = sides[0].total(precision, share) - sides[1].total(precision, share)
            if not gap.contains(0):
                return Outcome.REFUTED
            if gap.rad() < 4 * tolerance:
                return Outcome.PASSED
            precision = min(2 * precision, needed) if precision < needed else 2 * precision
    return Outcome.UNDECIDED


def _smallest_term(fibre: Ledger, cut: Ledger) -> float:
    return min(float(np.abs(ledger.terms.leading).min()) for ledger in (fibre, cut))


def _bits_of_sum(fibre: Ledger, cut: Ledger, bits: int) -> int:
    total = sum(float(np.abs(ledger.terms.leading).sum()) for ledger in (fibre, cut))
    return bits + int(log2(total / _smallest_term(fibre, cut))) + 1


class _Side:
    """The terms of one ledger in Arb's balls, which are made narrower on demand."""

    def __init__(self, ledger: Ledger, workers: Workers) -> None:
        self._ledger, self._workers = ledger, workers
        limbs, radii = ledger.terms.limbs.tolist(), ledger.terms.radius.tolist()
        self._terms = [
            exact_sum(row) + acb(arb(0, radius), arb(0, radius))
            for row, radius in zip(limbs, radii, strict=True)
        ]
        self._refiner: Refiner | None = None
        self._refined: dict[int, tuple[list[acb], int]] = {}

    def total(self, bits: int, budget: arb) -> acb:
        """The sum, after refining to about `bits` all terms but the narrowest, within a budget."""
        spent = arb(0)
        for row in sorted(range(len(self._terms)), key=lambda row: self._terms[row].rad()):
            spent += self._terms[row].rad()
            if not spent < budget:
                self._terms[row] = self._refine(row, bits)
        return sum(self._terms, acb(0))

    def _refine(self, row: int, bits: int) -> acb:
        ledger, prover = self._ledger, self._ledger.prover
        if self._refiner is None:
            self._refiner = Refiner(prover.family, prover.term, ledger.shared, self._workers)
        x, known = self._refined.get(row) or (ledger.exact_point(row), _DOUBLE_BITS)
        self._refined[row] = x, bits
        return self._refiner.refine(x, known, bits)
