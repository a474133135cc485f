"""A tape that knows its constants, so that derivatives cost no products with 0, 1 or a number."""

from fractions import Fraction

from mldegree.solver.kernels.operations import SUM
from mldegree.solver.programs.tape import Multiples, Products, Tape, Value, as_doubles

Exact = int | Fraction
_EXACT_INTEGERS = 2**53  # all up to here are doubles


class FoldingTape(Tape):
    """Remembers each value that is a plain multiple of another, or of 1. Nothing is rounded."""

    def __init__(self, *sizes: int) -> None:
        super().__init__(*sizes)
        self._multiples: dict[Value, tuple[Exact, Value]] = {}
        self.longest_constant = 1  # in bits

    def constant(self, number: Exact) -> Value:
        """Any rational number. The part of its denominator that is odd costs a division."""
        length = max(number.numerator.bit_length(), number.denominator.bit_length())
        self.longest_constant = max(self.longest_constant, length)
        twos = number.denominator & -number.denominator
        odd = number.denominator // twos
        if odd == 1:
            return self.sum(times=[(number, self.one)])
        near_one = Fraction(odd, 1 << odd.bit_length())
        inverse = self.reciprocal(times=[(near_one, self.one)])
        return self.sum(times=[(number * near_one, inverse)])

    def sum(
        self, plus: Products = (), minus: Products = (), times: Multiples = (), then: int = SUM
    ) -> Value:
        known, one = self._multiples, self.one
        products: dict[int, list[tuple[Value, Value]]] = {1: [], -1: []}
        factors: dict[Value, Exact] = {}
        for sign, pairs in (1, plus), (-1, minus):
            for a, b in pairs:
                if a is None or b is None:
                    continue
                (factor_a, bare_a), (factor_b, bare_b) = known.get(a, (1, a)), known.get(b, (1, b))
                factor = sign * factor_a * factor_b
                if one in (bare_a, bare_b):
                    other = bare_b if bare_a == one else bare_a
                    factors[other] = factors.get(other, 0) + factor
                elif factor in products:
                    products[int(factor)].append((bare_a, bare_b))
                else:
                    products[sign].append((a, b))
        for number, a in times:
            if a is not None:
                factor, bare = known.get(a, (1, a))
                exact = number if type(number) is int else _exact(number)
                factors[bare] = factors.get(bare, 0) + exact * factor
        multiples = [(factor, a) for a, factor in factors.items() if factor]
        parts = [(part, a) for factor, a in multiples for part in _in_doubles(factor)]
        value = super().sum(products[1], products[-1], parts, then)
        if then == SUM and len(multiples) == 1 and not products[1] and not products[-1]:
            known[value] = multiples[0]
        return value


def _exact(number: float | Fraction) -> Exact:
    """Integers where possible, as fractions are slow."""
    return int(number) if number == int(number) else Fraction(number)


def _in_doubles(dyadic: Exact) -> list:
    if type(dyadic) is int and abs(dyadic) <= _EXACT_INTEGERS:
        return [dyadic]
    return as_doubles(Fraction(dyadic))
