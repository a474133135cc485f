"""Records a formula once, so that it can be run in every number type.

A value is the index of the input or instruction that gives it. `None` is an exact zero, which
drops out of every sum, so sparse matrices cost only their nonzero entries.
"""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from mldegree.deadline import check_watched
from mldegree.errors import LimitError
from mldegree.solver.kernels.interpreter import HEADER, Program
from mldegree.solver.kernels.operations import LEADING, MIDPOINT, RECIPROCAL, ROUGH, SUM, WIDEN
from mldegree.solver.kernels.scheduler import (
    assign_registers,
    copy_instructions,
    count_uses,
    merge_repeats,
)

Value = int | None
Values = Sequence[Value]
Products = Iterable[tuple[Value, Value]]
Multiples = Iterable[tuple[Any, Value]]  # each factor is a double, or comes from `as_doubles`
Instruction = tuple[int, int, list[tuple[int, int]], list[tuple[int, int]], list[tuple[float, int]]]

# Far enough from underflow that a double of this size keeps all its digits.
_SMALL = 2.0**-800
# A product takes two words. A count keeps several tapes, and some gigabytes at this length.
MAX_WORDS = 200_000_000
# Recording this many takes about a tenth of a second.
_WORDS_BETWEEN_CHECKS = 500_000


def as_doubles(dyadic: Fraction) -> list[Any]:
    """Factors for `Tape.sum` with this exact sum. One that would underflow stays a fraction."""
    parts: list[Any] = []
    while dyadic:
        part = float(dyadic)
        if abs(part) < _SMALL:
            return [*parts, dyadic]
        parts.append(part)
        dyadic -= Fraction(part)
    return parts


class Tape:
    """Its inputs are groups of the given sizes, and then the `CONSTANTS` 1 and i."""

    CONSTANTS = (1.0, 1.0j)

    def __init__(self, *sizes: int) -> None:
        self.groups: list[list[Value]] = []
        self.inputs = 0
        for size in (*sizes, len(self.CONSTANTS)):
            self.groups.append(list(range(self.inputs, self.inputs + size)))
            self.inputs += size
        self.one, self.imaginary_unit = self.groups.pop()
        self._record = array("i")
        self._starts = array("i", [0] * self.inputs)
        self._factors: dict[float, int] = {}
        self._next_check = _WORDS_BETWEEN_CHECKS
        self._flag = 0

    @contextmanager
    def roughly(self) -> Iterator[None]:
        """What is recorded within may be computed with half the digits. Balls stay rigorous."""
        before, self._flag = self._flag, ROUGH
        try:
            yield
        finally:
            self._flag = before

    def sum(
        self, plus: Products = (), minus: Products = (), times: Multiples = (), then: int = SUM
    ) -> Value:
        """Σ a·b over `plus`, less Σ a·b over `minus`, plus Σ c·a over `times` for real c."""
        operands: list[Any] = []
        for a, b in plus:
            if a is not None and b is not None:
                operands += a, b
        added = len(operands)
        for a, b in minus:
            if a is not None and b is not None:
                operands += a, b
        products = len(operands)
        factors, factor = self._factors, 0.0
        for c, a in times:
            if c and a is not None:
                if type(c) is Fraction:
                    larger = [(part, a) for part in as_doubles(c / Fraction(_SMALL))]
                    c, a = _SMALL, Tape.sum(self, times=larger)
                operands += factors.setdefault(c, len(factors)), a
                factor = c
        length = len(operands)
        if then == SUM and not products and (not length or (length == 2 and factor == 1)):
            return operands[1] if length else None
        record, value = self._record, len(self._starts)
        if len(record) > self._next_check:
            self._check_limits()
        self._starts.append(len(record))
        header = [
            value,
            then | self._flag,
            added // 2,
            (products - added) // 2,
            (length - products) // 2,
        ]
        record.fromlist(header + operands)
        return value

    def _check_limits(self) -> None:
        check_watched()
        if len(self._record) > MAX_WORDS:
            raise LimitError(
                f"The equations are too large: evaluating them is past the limit of "
                f"{MAX_WORDS // 2:,} operations."
            )
        self._next_check = len(self._record) + _WORDS_BETWEEN_CHECKS

    def product(self, a: Value, b: Value) -> Value:
        return self.sum([(a, b)])

    def difference(self, a: Value, b: Value) -> Value:
        return self.sum(times=[(1, a), (-1, b)])

    def reciprocal(self, plus: Products = (), minus: Products = (), times: Multiples = ()) -> Value:
        return self.sum(plus, minus, times, RECIPROCAL)

    def midpoint(self, times: Multiples) -> Value:
        """The sum as an exact point: in ball arithmetic, its radius is dropped."""
        return self.sum(times=times, then=MIDPOINT)

    def leading(self, a: Value) -> Value:
        """A complex double near `a`, as an exact point."""
        return self.sum(times=[(1, a)], then=LEADING)

    def widen(self, a: Value) -> Value:
        """In ball arithmetic, a ball around zero that holds `a` with room to spare."""
        return self.sum(times=[(1, a)], then=WIDEN)

    def linear_form(self, weights: np.ndarray, values: Values) -> Value:
        """Σ weights · values, for complex weights."""
        imaginary = self.sum(times=zip(weights.imag.tolist(), values, strict=True))
        real = zip(weights.real.tolist(), values, strict=True)
        return self.sum([(self.imaginary_unit, imaginary)], times=real)

    def along(self, origin: Values, distance: Value, direction: Values) -> list[Value]:
        """The point origin + distance · direction."""
        pairs = zip(origin, direction, strict=True)
        return [self.sum([(distance, v)], (), [(1, p)]) for p, v in pairs]

    def instructions(self, outputs: Values) -> tuple[list[Instruction], list[Value]]:
        """(value, operation, plus, minus, times) for all that the outputs need, in order.

        A value that was recorded twice is computed once, so the outputs get new names too.
        """
        formula, kept = self.formula(outputs), []
        record = formula.record.tolist()
        for start in formula.starts[formula.values].tolist():
            value, operation, added, subtracted, multiples = record[start : start + HEADER]
            products = added + subtracted
            operands = iter(record[start + HEADER : start + HEADER + 2 * (products + multiples)])
            pairs = list(zip(operands, operands, strict=True))
            times = [(formula.factors[factor], a) for factor, a in pairs[products:]]
            kept.append((value, operation & ~ROUGH, pairs[:added], pairs[added:products], times))
        return kept, formula.outputs

    def formula(self, outputs: Values) -> "Snapshot":
        """What these outputs need, with no value computed twice."""
        record, starts = np.array(self._record), np.array(self._starts)
        first = np.arange(len(starts), dtype=np.int32)
        table = np.zeros(2 << len(starts).bit_length(), np.int32)
        merge_repeats(record, starts, self.inputs, first, table)
        names = first.tolist()
        results = [None if value is None else names[value] for value in outputs]
        uses, depth = np.zeros_like(starts), np.zeros_like(starts)
        uses[[value for value in results if value is not None]] = 1
        count_uses(record, starts, self.inputs, uses, depth)
        values = self.inputs + np.flatnonzero(uses[self.inputs :])
        return Snapshot(record, starts, list(self._factors), values, results, uses, depth)

    def apply(self, formula: "Snapshot", inputs: Values) -> list[Value]:
        """Record a formula again, for other inputs. An input that it uses must not be None."""
        given = [value or 0 for value in (*inputs, self.one, self.imaginary_unit)]
        names = np.empty(len(formula.starts), np.int32)
        names[: len(given)] = given
        names[formula.values] = len(self._starts) + np.arange(len(formula.values))
        known = self._factors
        factors = np.array([known.setdefault(c, len(known)) for c in formula.factors], np.int32)
        copy, starts = np.empty_like(formula.record), np.empty(len(formula.values), np.int32)
        length = copy_instructions(
            *formula[:2], formula.values, names, factors, self._flag, copy, starts
        )
        self._starts.frombytes((starts + len(self._record)).tobytes())
        self._record.frombytes(copy[:length].tobytes())
        if len(self._record) > self._next_check:
            self._check_limits()
        return [None if value is None else names.item(value) for value in formula.outputs]

    def compile(self, outputs: Values) -> Program:
        """Keep what the outputs need, ordered by depth so that neighbours can run in parallel."""
        zero = self.sum(then=MIDPOINT)
        formula = self.formula([zero if value is None else value for value in outputs])
        record, starts, factors, values, results, uses, depth = formula
        order = values[np.argsort(depth[values], kind="stable")]
        register, code = np.arange(len(starts)), np.empty(len(record), np.uint32)
        length, registers = assign_registers(
            record, starts, self.inputs, order, uses, register, np.empty_like(register), code
        )
        places = register[np.array(results)]
        return Program(code[:length], np.array(factors, float), places, self.inputs, registers)


class Snapshot(NamedTuple):
    """A snapshot of a tape. Of its instructions, the outputs need those for `values`."""

    record: np.ndarray
    starts: np.ndarray
    factors: list[float]
    values: np.ndarray
    outputs: list[Value]
    uses: np.ndarray
    depth: np.ndarray
