"""The score equations of a parametric model, on the solver's tape.

The log-likelihood is L(φ(x)), and its Hessian is φ′ᵀ L″ φ′ + L′ · φ″. The tape differentiates φ,
which is sparse. L is dense and simple, so its derivatives are written out:

    probabilities p    Σ u_i log p_i − u₊ log p₊
    covariance Σ       −n log det Σ − trace(S Σ⁻¹)
    concentration K    n log det K − trace(S K)

Here S is the sample covariance times n, which makes L linear in its data.
"""

from __future__ import annotations

from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING, cast

import numpy as np
from flint import fmpq_mpoly

from mldegree.algebra.quotients import Monomial, Quotient, monomials
from mldegree.algebra.rationals import exact_matrix, fraction_array
from mldegree.models.parametric.chart import RescaledModel
from mldegree.models.parametric.parametrisation import Parametrisation
from mldegree.solver.programs.derivatives import Slopes, slopes
from mldegree.solver.programs.elimination import Factorisation, Matrix
from mldegree.solver.programs.folding import FoldingTape
from mldegree.solver.programs.tape import Value, Values
from mldegree.solver.programs.terms import Term
from mldegree.solver.scores import Scores, ScoreSystem

if TYPE_CHECKING:
    from mldegree.models.parametric.problem import ParametricSystem

_HALF = Fraction(1, 2)
# A polynomial is rescaled if its largest coefficient is further than this many bits from 1.
_HARMLESS_BITS = 6


class Factors:
    """The irreducible factors of a model's entries, each recorded once, in Horner's form."""

    def __init__(self, tape: FoldingTape, x: Values, chart: RescaledModel) -> None:
        self._tape, self._chart = tape, chart
        self._unknowns = {i: Term.of(tape, value) for i, value in zip(chart.free, x, strict=True)}
        self._scales = dict(zip(chart.free, chart.scales, strict=True)) | chart.fixed
        self._known: dict[str, tuple[Fraction, int]] = {}
        self.terms: list[Term] = []

    def split(self, quotient: Quotient) -> tuple[Fraction, Counter[int]]:
        """A constant, and the exponent of each of `terms`."""
        constant, exponents = Fraction(1), Counter[int]()
        for polynomial, sign in (quotient.top, 1), (quotient.bottom, -1):
            content, factors = polynomial.factor()
            constant *= Fraction(int(content.p), int(content.q)) ** sign
            for factor, power in factors:
                size, number = self._factor(factor)
                constant *= size ** (sign * int(power))
                exponents[number] += sign * int(power)
        return constant, exponents

    def product(self, constant: Fraction | int, exponents: Counter[int]) -> Value:
        powers = (self.terms[k] ** power for k, power in sorted(exponents.items()) if power)
        return Term.convert(self._tape, prod(powers) * constant).value

    def _factor(self, factor: fmpq_mpoly) -> tuple[Fraction, int]:
        """The power of two that is left out of a factor, and its place in `terms`."""
        key = str(factor)
        if key not in self._known:
            terms = [self._in_unknowns(*monomial) for monomial in monomials(factor)]
            largest = max(abs(c) for c, _ in terms)
            bits = largest.numerator.bit_length() - largest.denominator.bit_length()
            size = Fraction(2) ** (bits if abs(bits) > _HARMLESS_BITS else 0)
            self._known[key] = size, len(self.terms)
            self.terms.append(self._horner([(c / size, powers) for c, powers in terms]))
        return self._known[key]

    def _in_unknowns(self, coefficient: Fraction, powers: dict[int, int]) -> Monomial:
        scaled = coefficient * prod(self._scales[i] ** power for i, power in powers.items())
        return scaled, {i: power for i, power in powers.items() if i in self._unknowns}

    def _horner(self, terms: list[Monomial]) -> Term:
        total = Term.convert(self._tape, sum(c for c, powers in terms if not powers))
        while uses := Counter(i for _, powers in terms for i in powers):
            commonest = max(uses, key=uses.__getitem__)
            with_it = [term for term in terms if commonest in term[1]]
            terms = [term for term in terms if commonest not in term[1]]
            lowest = min(powers[commonest] for _, powers in with_it)
            rest = [(c, Counter(powers) - Counter({commonest: lowest})) for c, powers in with_it]
            total += self._unknowns[commonest] ** lowest * self._horner(rest)  # type: ignore[arg-type]
        return total


class _Likelihood(Scores):
    """`inner` is φ(x)."""

    inner: list[Value]

    @abstractmethod
    def _outer_gradient(self, data: Values) -> list[Value]:
        """L′, which is linear in the data."""

    @abstractmethod
    def _outer_curvature(self) -> dict[tuple[int, int], list[tuple[Value, Value]]]:
        """The products that sum to each entry of φ′ᵀ L″ φ′, in the upper triangle."""

    @cached_property
    def _slopes(self) -> list[Slopes]:
        return slopes(self.tape, self.inner, self.x)

    @cached_property
    def _gradient(self) -> list[Value]:
        return self._outer_gradient(self.data)

    def _pulled_back(self, gradient: Values) -> list[Value]:
        products: list[list[tuple[Value, Value]]] = [[] for _ in self.x]
        for weight, found in zip(gradient, self._slopes, strict=True):
            for a, slope in found.items():
                products[a].append((weight, slope))
        return [self.tape.sum(row) for row in products]

    def residual(self) -> list[Value]:
        return self._pulled_back(self._gradient)

    def drift(self, direction: Values) -> list[Value]:
        return self._pulled_back(self._outer_gradient(direction))

    def jacobian(self) -> Matrix:
        products = defaultdict(list, self._outer_curvature())
        places = [(k, a) for k, found in enumerate(self._slopes) for a in found]
        second = slopes(self.tape, [self._slopes[k][a] for k, a in places], self.x)
        for (k, a), found in zip(places, second, strict=True):
            for b, bend in found.items():
                if a <= b:
                    products[a, b].append((self._gradient[k], bend))
        hessian: Matrix = [[None] * len(self.x) for _ in self.x]
        for (a, b), terms in products.items():
            hessian[a][b] = hessian[b][a] = self.tape.sum(terms)
        return hessian

    def guards(self) -> list[Value]:
        """An affine map has the same rank everywhere."""
        return super().guards() if self.system.image_size else []


class DiscreteLikelihood(_Likelihood):
    """φ lists the factors f of the probabilities and of their sum, and L is Σ w_f(u) log f."""

    def __init__(
        self,
        model: Parametrisation,
        chart: RescaledModel,
        system: ScoreSystem,
        tape: FoldingTape,
        x: Values,
        data: Values,
    ) -> None:
        super().__init__(system, tape, x, data)
        self._factors = Factors(tape, x, chart)
        self._in_sum = self._factors.split(sum(model.entries[1:], model.entries[0]))[1]
        self._in_each = [self._factors.split(entry)[1] for entry in model.entries]
        self.inner = [term.value for term in self._factors.terms]
        self._inverses = [(term**-1).value for term in self._factors.terms]

    def _outer_gradient(self, data: Values) -> list[Value]:
        tape = self.tape
        total = tape.sum(times=[(1, count) for count in data])
        weights = [[(-self._in_sum[k], total)] for k in range(len(self.inner))]
        for count, exponents in zip(data, self._in_each, strict=True):
            for k, power in exponents.items():
                weights[k].append((power, count))
        pairs = zip(weights, self._inverses, strict=True)
        return [tape.product(tape.sum(times=weight), inverse) for weight, inverse in pairs]

    def _outer_curvature(self) -> dict[tuple[int, int], list[tuple[Value, Value]]]:
        products = defaultdict(list)
        for weight, inverse, found in zip(
            self._gradient, self._inverses, self._slopes, strict=True
        ):
            curvature = self.tape.sum(minus=[(weight, inverse)])
            for a, slope in found.items():
                scaled = self.tape.product(curvature, slope)
                for b, other in found.items():
                    if a <= b:
                        products[a, b].append((scaled, other))
        return products

    def distribution(self) -> list[Value]:
        """Each probability, up to a constant factor of its own."""
        ratios = [exponents.copy() for exponents in self._in_each]
        for exponents in ratios:
            exponents.subtract(self._in_sum)
        return [self._factors.product(1, exponents) for exponents in ratios]

    def features(self) -> list[Value]:
        """The system's ratio comes last, without the factors that cancel."""
        ratio = cast("ParametricSystem", self.system).ratio
        if ratio is None:
            return super().features()
        exponents = self._in_each[ratio[0]].copy()
        exponents.subtract(self._in_each[ratio[1]])
        return [*super().features(), self._factors.product(1, exponents)]


class GaussianLikelihood(_Likelihood):
    """φ is the upper triangle of the matrix. L is halved, as most entries stand for two.

    With a `splitting` T, the matrix and the data are first taken to that basis.
    """

    def __init__(
        self,
        model: Parametrisation,
        chart: RescaledModel,
        system: ScoreSystem,
        tape: FoldingTape,
        x: Values,
        data: Values,
        splitting: np.ndarray | None = None,
    ) -> None:
        super().__init__(system, tape, x, data)
        self._pairs, self._indices = model.pairs, range(model.size)
        self._is_covariance = model.kind == "covariance"
        self._change_of_data: np.ndarray | None = None
        if splitting is not None:
            congruence = np.array(chart.congruence, object) @ splitting.astype(object)
            chart = replace(chart, congruence=tuple(map(tuple, congruence)))
            dual = fraction_array(exact_matrix(splitting).inv().transpose())
            self._change_of_data = splitting.astype(object) if self._is_covariance else dual
        factors = Factors(tape, x, chart)
        self.inner = [
            factors.product(*factors.split(entry)) if entry else None
            for entry in congruent_entries(model, chart)
        ]
        self._inverse = Factorisation(tape, self._symmetric(self.inner), model.size).inverse()
        self._scatters: dict[tuple[Value, ...], list[Value]] = {}
        self._sandwiches: dict[tuple[Value, ...], list[Value]] = {}

    def _symmetric(self, upper: Values) -> Matrix:
        matrix: Matrix = [[None for _ in self._indices] for _ in self._indices]
        for (i, j), value in zip(self._pairs, upper, strict=True):
            matrix[i][j] = matrix[j][i] = value
        return matrix

    def _scatter(self, data: Values) -> list[Value]:
        """The upper triangle of S in the matrix's basis, within its blocks."""
        key, change = tuple(data[1:]), self._change_of_data
        if change is None:
            return list(key)
        if key not in self._scatters:
            scatter, terms = self._symmetric(key), [np.flatnonzero(c).tolist() for c in change.T]
            self._scatters[key] = [
                self._combination(
                    (change[k, i] * change[m, j], scatter[k][m]) for k in terms[i] for m in terms[j]
                )
                if self._inverse[i][j] is not None
                else None
                for i, j in self._pairs
            ]
        return self._scatters[key]

    def _combination(self, terms: Iterable[tuple[Fraction, Value]]) -> Value:
        return self.tape.sum([(self.tape.constant(factor), value) for factor, value in terms])

    def _sandwich(self, scatter: Values) -> list[Value]:
        """The upper triangle of Σ⁻¹ S Σ⁻¹."""
        key, tape, inverse = tuple(scatter), self.tape, self._inverse
        if key not in self._sandwiches:
            rows = self._symmetric(scatter)
            half = [[tape.sum(zip(a, b, strict=True)) for b in rows] for a in inverse]
            self._sandwiches[key] = [
                tape.sum(zip(half[i], inverse[j], strict=True)) for i, j in self._pairs
            ]
        return self._sandwiches[key]

    def _outer_gradient(self, data: Values) -> list[Value]:
        n, scatter = data[0], self._scatter(data)
        gradient = []
        for (i, j), s in zip(
            self._pairs, self._sandwich(scatter) if self._is_covariance else scatter, strict=True
        ):
            excess = self.tape.sum([(n, self._inverse[i][j])], times=[(-1, s)])
            factor = _HALF if i == j else 1
            gradient.append(
                self.tape.sum(times=[(-factor if self._is_covariance else factor, excess)])
            )
        return gradient

    def _outer_curvature(self) -> dict[tuple[int, int], list[tuple[Value, Value]]]:
        """For the derivatives A and B of the matrix M, it is trace(A M⁻¹ B C) with one matrix C."""
        tape, n, scatter = self.tape, self.data[0], self._scatter(self.data)
        half_n = tape.sum(times=[(_HALF, n)])
        scaled = [[(half_n, self._inverse[i][j])] for i, j in self._pairs]
        if self._is_covariance:
            pairs = zip(scaled, self._sandwich(scatter), strict=True)
            curvature = [tape.sum(product, times=[(-1, w)]) for product, w in pairs]
        else:
            curvature = [tape.sum(minus=product) for product in scaled]
        left = self._derivatives_times(self._inverse)
        right = self._derivatives_times(self._symmetric(curvature))
        return {
            (a, b): [(left[a][i][j], right[b][j][i]) for i in left[a] for j in right[b]]
            for b in range(len(self.x))
            for a in range(b + 1)
        }

    def _derivatives_times(self, matrix: Matrix) -> list[dict[int, list[Value]]]:
        """For each unknown, the nonzero rows of the model's derivative times this matrix."""
        sparse: list[dict[int, dict[int, Value]]] = [defaultdict(dict) for _ in self.x]
        for (i, j), found in zip(self._pairs, self._slopes, strict=True):
            for a, slope in found.items():
                sparse[a][i][j] = sparse[a][j][i] = slope

        def times(row: dict[int, Value]) -> list[Value]:
            return [self.tape.sum([(v, column[k]) for k, v in row.items()]) for column in matrix]

        return [{i: times(row) for i, row in rows.items()} for rows in sparse]

    def independence(self) -> Matrix:
        """Random combinations of the rows of φ′, which is cheaper than moving the data."""
        forms = self.system.random_forms(len(self.x), len(self.inner))
        return [self._pulled_back(list(map(self.tape.constant, map(Fraction, f)))) for f in forms]

    def distribution(self) -> list[Value]:
        """Σ, whose poles are fewer than those of K for models of either kind."""
        if self._is_covariance:
            return self.inner
        return [self._inverse[i][j] for i, j in self._pairs]


def congruent_entries(model: Parametrisation, chart: RescaledModel) -> list[Quotient]:
    """The upper triangle of Tᵀ M T."""
    entry = dict(zip(model.pairs, model.entries, strict=True))
    columns = [
        [(k, factor) for k, factor in enumerate(column) if factor]
        for column in zip(*chart.congruence, strict=True)
    ]
    entries = []
    for i, j in model.pairs:
        terms = [
            entry[min(k, m), max(k, m)] * (a * b) for k, a in columns[i] for m, b in columns[j]
        ]
        entries.append(sum(terms[1:], terms[0]))
    return entries
