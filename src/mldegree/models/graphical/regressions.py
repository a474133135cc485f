"""The precision matrices of a cover's blocks on a tape, from Cholesky factors that they share.

Put a block's vertices in some order, and regress each on those before it. With z the coefficients
of the residual and d its variance, the block's precision matrix is Σ z zᵀ / d. Its determinant is
the product of the d, so a finite ball for each 1/d proves it nonzero. An extremal block is taken
from its first vertex, the root, and gives half its Θ.

Blocks whose orders begin alike share those regressions, so a clique and its separator cancel on
paper and not in rounded numbers. Vertices without unknowns come first, as their coefficients are
then never needed.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from mldegree.solver.kernels.operations import RECIPROCAL, SUM
from mldegree.solver.programs.tape import Tape, Value

Pair = tuple[int, int]
Order = tuple[int, ...]
Entries = dict[Pair, Value]


def block_orders(
    blocks: Iterable[frozenset[int]], fill: Sequence[Pair]
) -> dict[frozenset[int], Order]:
    """Each block goes on from the order of the largest block within it, if there is one."""
    blocks = sorted(blocks, key=len)
    shared_by = Counter(chain.from_iterable(blocks))
    orders: dict[frozenset[int], Order] = {}
    for block in blocks:
        touched = set(chain.from_iterable(filter(block.issuperset, fill)))
        start = max((orders[b] for b in orders if b < block), key=len, default=())
        rest = sorted(block.difference(start), key=lambda v: (v in touched, -shared_by[v], v))
        orders[block] = (*start, *rest)
    return orders


class _Regression:
    """Of one vertex on those before it. `lower` is its row of L in Σ = L D Lᵀ."""

    def __init__(self, order: Order, lower: list[Value], inverse_variance: Value) -> None:
        self.order, self.lower, self.inverse_variance = order, lower, inverse_variance
        self.slopes: dict[int, Value] = {}  # by place in the order, found from the last one back
        self.scaled: dict[tuple[int, int], Value] = {}


class Regressions:
    def __init__(self, tape: Tape, entries: Entries, is_gaussian: bool) -> None:
        self._tape, self._entries = tape, entries
        self._roots = 0 if is_gaussian else 1  # leading vertices that have no regression
        self._known: dict[Order, _Regression] = {}
        self._precisions: dict[tuple[Order, int, int], Value] = {}

    def entry(self, weights: Iterable[tuple[Order, int]], i: int, j: int) -> Value:
        """Entry ij of Σ weight · z zᵀ / d, over the last regressions of these orders."""
        return self._tape.sum(*self._terms(weights, i, j))

    def precision(self, order: Order, i: int, j: int, inner: Order = ()) -> Value:
        """Entry ij for the block in this order. `inner` is a start of it that is a block too."""
        key = order, min(i, j), max(i, j)
        if key not in self._precisions:
            has_entry = i in inner and j in inner
            ends = range(len(inner) * has_entry + 1, len(order) + 1)
            plus, minus, times = self._terms(((order[:end], 1) for end in ends), i, j)
            if has_entry:
                times.append((1, self.precision(inner, i, j)))
            self._precisions[key] = self._tape.sum(plus, minus, times)
        return self._precisions[key]

    def _terms(
        self, weights: Iterable[tuple[Order, int]], i: int, j: int
    ) -> tuple[list, list, list]:
        plus: list = []
        minus: list = []
        times: list = []
        for order, weight in weights:
            if i in order and j in order and len(order) > self._roots:
                regression = self._regression(order)
                first, last = sorted((order.index(i), order.index(j)))
                # The coefficients are 1 for the last vertex, and minus the slopes for the others.
                end = len(order) - 1
                sign = -weight if first < last == end else weight
                slope = self._slope(regression, last)
                if slope == self._tape.one:
                    times.append((sign, self._scaled(regression, first, 1)))
                else:
                    products = minus if sign < 0 else plus
                    products.append((slope, self._scaled(regression, first, abs(sign))))
        return plus, minus, times

    def _scaled(self, regression: _Regression, place: int, factor: int) -> Value:
        """factor · slope / d."""
        if (place, factor) not in regression.scaled:
            value, slope = regression.inverse_variance, self._slope(regression, place)
            value = self._tape.sum(times=[(factor, value)])
            regression.scaled[place, factor] = (
                value if slope == self._tape.one else self._tape.product(slope, value)
            )
        return regression.scaled[place, factor]

    def _slope(self, regression: _Regression, place: int) -> Value:
        """By back substitution. An extremal regression's slopes sum to 1."""
        order, slopes, tape = regression.order, regression.slopes, self._tape
        end = len(order) - 1
        if place == end:
            return tape.one
        for k in range(end - 1 - len(slopes), place - 1, -1):
            if k < self._roots:
                slopes[k] = tape.sum(times=[(1, tape.one), *((-1, u) for u in slopes.values())])
            else:
                at = k - self._roots
                later = [(self._known[order[: m + 1]].lower[at], u) for m, u in slopes.items()]
                slopes[k] = tape.sum((), later, [(1, regression.lower[at])])
        return slopes[place]

    def _regression(self, order: Order) -> _Regression:
        if order not in self._known:
            for end in range(self._roots + 1, len(order) + 1):
                if order[:end] not in self._known:
                    self._known[order[:end]] = self._regress(order[:end])
        return self._known[order]

    def _regress(self, order: Order) -> _Regression:
        reduced: list[Value] = []  # the row of L D
        lower: list[Value] = []
        for end in range(self._roots + 1, len(order)):
            earlier = self._known[order[:end]]
            products = list(zip(earlier.lower, reduced, strict=True))
            reduced.append(self._reduce(order, order[end - 1], products, SUM))
            lower.append(self._tape.product(reduced[-1], earlier.inverse_variance))
        products = list(zip(lower, reduced, strict=True))
        return _Regression(order, lower, self._reduce(order, order[-1], products, RECIPROCAL))

    def _reduce(self, order: Order, other: int, products: list, then: int) -> Value:
        """The covariance of the last vertex with another, less these products."""
        entries, root, last = self._entries, order[0], order[-1]
        if not self._roots:
            terms = [(1, entries[last, other])]
        elif other == last:
            terms = [(2, entries[root, last])]
        else:
            terms = [
                (1, entries[root, last]),
                (1, entries[root, other]),
                (-1, entries[last, other]),
            ]
        return self._tape.sum((), products, terms, then)
