"""A system that is given by its equations alone, if those are linear in the data.

Score equations are. Their solutions (x, p) form a vector bundle over the x at which the equations
are independent, and that is irreducible. A start pair is a random x and a null vector. Scaling the
data changes no solution, so every weight is 0.

Different x may stand for one distribution. The solver then keeps one x for each, and its probe
depends on the distribution alone, so the symmetry need not be known and costs nothing.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np

from mldegree.solver.modular_sample import ModularSample
from mldegree.solver.programs import derivatives
from mldegree.solver.programs.elimination import Factorisation, Matrix
from mldegree.solver.programs.evaluation import enclose_outputs
from mldegree.solver.programs.folding import FoldingTape
from mldegree.solver.programs.modular import pivot_rows
from mldegree.solver.programs.tape import Program, Tape, Value, Values
from mldegree.solver.recorded import Recording
from mldegree.solver.system import Point, System, coarse, random_complex

# Start pairs are the best conditioned of this many times as many as are needed.
_START_SURPLUS = 2
_RANDOM_FEATURES = 2


class Scores(Point):
    """The equations on a tape of their own, whose inputs are `x` and `data`.

    Only `residual` must be given. A model may override the derivatives for speed.
    """

    def __init__(self, system: ScoreSystem, tape: FoldingTape, x: Values, data: Values) -> None:
        self.system, self.tape, self.x, self.data = system, tape, x, data

    @abstractmethod
    def residual(self) -> list[Value]: ...

    def distribution(self) -> list[Value]:
        """Functions of x that are equal at two solutions only if those count as one."""
        return list(self.x)

    def jacobian(self) -> Matrix:
        found = derivatives.slopes(self.tape, self.residual(), self.x)
        return [list(map(row.get, range(len(self.x)))) for row in found]

    def drift(self, direction: Values) -> list[Value]:
        return derivatives.rates(self.tape, self.residual(), self.data, direction)

    def independence(self) -> Matrix:
        """A square matrix that is invertible only where the equations are independent in the data.

        Elsewhere there can be regular solutions that belong to no distribution's count.
        """
        directions = self.system.random_forms(len(self.x), len(self.data))
        return [
            self.drift([self.tape.sum(times=[(c, self.tape.one)]) for c in v]) for v in directions
        ]

    def guards(self) -> list[Value]:
        return Factorisation(self.tape, self.independence(), symmetric=0).inverse_pivots

    def image(self) -> list[Value]:
        """A few sums of the distribution's entries. One more than the dimension tells all apart."""
        entries, count = self.distribution(), self.system.image_size
        (weights,) = self.system.random_forms(1, len(entries))
        terms = list(zip(weights, entries, strict=True))
        return [self.tape.sum(times=terms[first::count]) for first in range(count)]

    def features(self) -> list[Value]:
        entries = self.distribution()
        forms = self.system.random_forms(_RANDOM_FEATURES, len(entries))
        scale = 2.0 ** -(len(entries).bit_length() // 2)  # keeps a feature near 1 in size
        return [
            self.tape.sum(
                times=[(scale * c, entry) for c, entry in zip(form, entries, strict=True)]
            )
            for form in forms
        ]

    def probe(self, weights: Values) -> Value:
        return self.tape.sum(zip(weights, self.features(), strict=True))

    def probe_gradient(self, weights: Values) -> list[Value]:
        return derivatives.gradient(self.tape, self.probe(weights), self.x)


class ScoreSystem(System):
    """`is_injective` promises that x is a function of the distribution, which saves a little."""

    features, feature_weight = _RANDOM_FEATURES, 0
    loops_suffice = False

    def __init__(
        self,
        scores: Callable[[ScoreSystem, FoldingTape, Values, Values], Scores],
        unknowns: int,
        parameters: int,
        rng: np.random.Generator,
        is_injective: bool = False,
    ) -> None:
        self.unknowns, self.parameters = unknowns, parameters
        self.weights = np.zeros(unknowns, int)
        self.moving = list(range(parameters))
        self.image_size = 0 if is_injective else unknowns + 1
        self._seed = int(rng.integers(2**63))
        tape = FoldingTape(unknowns, parameters, max(parameters, self.features))
        self._recording = Recording(tape, scores(self, tape, *tape.groups[:2]))
        self._sample = ModularSample(self, rng)
        self._arrange_equations()

    def at(self, tape: Tape, x: Values, p: Values) -> Point:
        return self._recording.at(tape, x, p)

    def random_forms(self, count: int, size: int) -> list[list[float]]:
        """Real coefficients near ±1, which are the same for each call with this shape."""
        rng = np.random.default_rng([self._seed, count, size])
        signs = rng.choice([-1, 1], (count, size))
        return coarse(signs * rng.uniform(0.5, 1.5, (count, size))).tolist()

    def _arrange_equations(self) -> None:
        """Elimination has no pivoting, so put the rows in an order that works at a random solution.

        If the Jacobian is singular there, it is on the whole bundle, and generic data have no
        solution.
        """
        size, sample = self.unknowns, self._sample
        order = sample.data and pivot_rows(sample.jacobian.tolist(), sample.prime)
        self.has_solutions, self.symmetric = bool(order), 0
        if order == list(range(size)) and sample.is_symmetric():
            self.symmetric = size
        self._recording.arrange(order or None, is_symmetric=bool(self.symmetric))

    def suffices(self, direction: Mapping[int, int]) -> bool:
        """Whether the solutions are proved irreducible if the data move in this direction only."""
        return self._sample.is_controllable([direction.get(i, 0) for i in range(self.parameters)])

    @cached_property
    def _residual(self) -> Program:
        tape = Tape(self.unknowns, self.parameters)
        return tape.compile(self.at(tape, *tape.groups).residual())

    def start_pairs(self, rng: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        drawn, size = _START_SURPLUS * count, self.parameters
        x = random_complex(rng, drawn, self.unknowns)
        inputs = np.hstack([x.repeat(size, axis=0), np.tile(np.eye(size), (drawn, 1))])
        columns = enclose_outputs(self._residual, inputs).high.reshape(drawn, size, -1)
        with np.errstate(all="ignore"):
            columns = np.nan_to_num(columns / np.abs(columns).max(axis=1, keepdims=True), posinf=0)
        spans, singular_values, _ = np.linalg.svd(columns.conj(), full_matrices=False)
        p = random_complex(rng, drawn, size, 1)
        p = (p - spans @ (spans.conj().transpose(0, 2, 1) @ p))[:, :, 0]
        best = np.argsort(-singular_values[:, -1])[:count]
        return x[best], p[best] / np.abs(p[best]).mean(axis=1, keepdims=True)
