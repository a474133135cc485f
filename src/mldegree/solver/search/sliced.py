"""The solutions over a line of data, t₀ + s·v, at which the probe ℓ has the value c."""

from functools import reduce

import numpy as np

from mldegree.solver.programs.elimination import Matrix
from mldegree.solver.programs.evaluation import enclose_outputs
from mldegree.solver.programs.tape import Tape, Value, Values
from mldegree.solver.system import Equations, Family, Scalings, System, coarse, random_complex


class SlicedFamily(Family):
    """The unknowns are (x, s). The parameters are t₀, v, the probe's weights w, and a height h.

    The level c is a constant times h·w₀^feature_weight, which makes the family homogeneous. The
    direction and the probe must vary in the monodromy: with both fixed, solutions with large s are
    hardly ever reached. But a lone rate or weight is only a unit, and is 1 on the first routes.
    """

    def __init__(self, system: System) -> None:
        self.system, self._probed = system, system.probed or range(system.features)
        self.unknowns, self.symmetric = system.unknowns + 1, system.symmetric
        self.parameters = system.parameters + len(system.moving) + len(self._probed) + 1
        self.weights = np.append(system.weights, 0)
        self.image_size = system.image_size and system.image_size + 1
        self._typical_level = len(self._probed) ** 0.5 / 2

    def split(self, tape: Tape, p: Values) -> tuple[Values, Values, Values, Value]:
        """(t₀, v, the weights, c), with v and the weights filled up by zeros."""
        size, moving = self.system.parameters, self.system.moving
        rates = dict(zip(moving, p[size:], strict=False))
        weights = p[size + len(moving) : -1]
        power = reduce(tape.product, [weights[0]] * self.system.feature_weight, p[-1])
        level = tape.sum(times=[(self._typical_level, power)])
        return p[:size], list(map(rates.get, range(size))), self._filled(weights), level

    def _filled(self, weights: Values) -> list[Value]:
        by_feature = dict(zip(self._probed, weights, strict=True))
        return list(map(by_feature.get, range(self.system.features)))

    def at(self, tape: Tape, x: Values, p: Values) -> Equations:
        return _SlicedEquations(self, tape, x, p)

    def start_pairs(self, rng: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        x, data = self.system.start_pairs(rng, count)
        weights = random_complex(rng, count, len(self._probed))
        tape = Tape(self.system.unknowns, self.system.parameters, len(self._probed))
        point = self.system.at(tape, *tape.groups[:2])
        program = tape.compile([point.probe(self._filled(tape.groups[2]))])
        level = enclose_outputs(program, np.hstack([x, data, weights])).high
        s, v = random_complex(rng, count, 1), random_complex(rng, count, len(self.system.moving))
        data[:, self.system.moving] -= s * v
        height = level / self._typical_level / weights[:, :1] ** self.system.feature_weight
        return np.hstack([x, s]), np.hstack([data, v, weights, height])

    def base_points(self, data: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """The system's base points, with a random line and slice for each."""
        v, weights = (
            coarse(random_complex(rng, 2, size)) if size > 1 else np.ones((2, size))
            for size in (len(self.system.moving), len(self._probed))
        )
        return np.hstack([data, v, weights, coarse(random_complex(rng, 2, 1))])

    def extended(self, scalings: Scalings) -> Scalings:
        """Symmetries of the system, as symmetries of this family."""
        data, x, features = scalings
        assert features is not None
        features = features[:, self._probed]
        rates, ones = data[:, self.system.moving], np.ones((len(data), 1))
        s, v = (rates, ones) if rates.shape[1] == 1 else (ones, rates)
        first_weight = ones if features.shape[1] == 1 else rates[:, :1]
        level = first_weight * features[:, :1]
        weights, height = level / features, level / first_weight**self.system.feature_weight
        return Scalings(np.hstack([data, v, coarse(weights), coarse(height)]), np.hstack([x, s]))


class _SlicedEquations(Equations):
    def __init__(self, family: SlicedFamily, tape: Tape, x: Values, p: Values) -> None:
        origin, self.direction, self.weights, self.level = family.split(tape, p)
        self.tape, self.position = tape, x[-1]
        self.point = family.system.at(tape, x[:-1], tape.along(origin, x[-1], self.direction))

    def residual(self) -> list[Value]:
        return [
            *self.point.residual(),
            self.tape.difference(self.point.probe(self.weights), self.level),
        ]

    def jacobian(self) -> Matrix:
        rows = zip(self.point.jacobian(), self.point.drift(self.direction), strict=True)
        return [
            *([*row, drift] for row, drift in rows),
            [*self.point.probe_gradient(self.weights), None],
        ]

    def image(self) -> list[Value]:
        return [*self.point.image(), self.position]

    def guards(self) -> list[Value]:
        return self.point.guards()
