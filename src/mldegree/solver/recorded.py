"""Equations that are recorded once, and then copied wherever they are needed.

A count evaluates its system on a dozen tapes. For a small count, running the model's Python for
each of them would take a third of the time.
"""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from mldegree.solver.programs.elimination import Matrix
from mldegree.solver.programs.tape import Snapshot, Tape, Value, Values
from mldegree.solver.system import Point, System


class Recording:
    """A point on a tape whose inputs are x, p, and stand-ins for the argument of a method."""

    def __init__(self, tape: Tape, point: Point) -> None:
        self._tape, self._point = tape, point
        self._formulas: dict[tuple, Snapshot] = {}
        self.arrange(None, is_symmetric=False)

    def arrange(self, order: Sequence[int] | None, is_symmetric: bool) -> None:
        """From now on give the equations in this order, and half of a symmetric Jacobian twice."""
        self.order = order or range(len(self._tape.groups[0]))
        self.is_symmetric = is_symmetric

    def at(self, tape: Tape, x: Values, p: Values) -> Point:
        return _RecordedPoint(self, tape, [*x, *p])

    def apply(
        self, method: Callable[[Point, Values], Values], tape: Tape, at: Values, argument: Values
    ) -> list[Value]:
        """What `method` gives for the point and the argument. Zeros in that cost nothing."""
        key = method, tuple(value is None for value in argument)
        stand_ins = self._tape.groups[2]
        if key not in self._formulas:
            kept = [None if a is None else b for a, b in zip(argument, stand_ins, strict=False)]
            outputs = method(self._point, kept)
            if not outputs:
                return []
            self._formulas[key] = self._tape.formula(outputs)
        unused = [None] * (len(stand_ins) - len(argument))
        return tape.apply(self._formulas[key], [*at, *argument, *unused])


class RecordedSystem(System):
    def __init__(self, system: System) -> None:
        self.unknowns, self.parameters = system.unknowns, system.parameters
        self.symmetric, self.weights = system.symmetric, system.weights
        self.moving, self.image_size = system.moving, system.image_size
        self.features, self.feature_weight = system.features, system.feature_weight
        self.probed, self._system = system.probed, system
        tape = Tape(self.unknowns, self.parameters, max(self.parameters, self.features))
        self._recording = Recording(tape, system.at(tape, *tape.groups[:2]))

    def at(self, tape: Tape, x: Values, p: Values) -> Point:
        return self._recording.at(tape, x, p)

    def start_pairs(self, rng: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        return self._system.start_pairs(rng, count)


class _RecordedPoint(Point):
    def __init__(self, recording: Recording, tape: Tape, at: Values) -> None:
        self._recording, self._tape, self._at = recording, tape, at

    def _apply(self, method: Callable[..., Values], argument: Values = ()) -> list[Value]:
        return self._recording.apply(method, self._tape, self._at, argument)

    def _in_order(self, values: Values) -> list[Value]:
        return [values[i] for i in self._recording.order]

    def residual(self) -> list[Value]:
        return self._in_order(self._apply(_residual))

    def jacobian(self) -> Matrix:
        entries, order = self._apply(_jacobian), self._recording.order
        size = len(order)
        if self._recording.is_symmetric:
            return [[entries[min(i, j) * size + max(i, j)] for j in order] for i in order]
        return [entries[i * size : (i + 1) * size] for i in order]

    def drift(self, direction: Values) -> list[Value]:
        return self._in_order(self._apply(_drift, direction))

    def probe(self, weights: Values) -> Value:
        return self._apply(_probe, weights)[0]

    def probe_gradient(self, weights: Values) -> list[Value]:
        return self._apply(_probe_gradient, weights)

    def image(self) -> list[Value]:
        return self._apply(_image)

    def guards(self) -> list[Value]:
        return self._apply(_guards)


def _residual(point: Point, _: Values) -> Values:
    return point.residual()


def _jacobian(point: Point, _: Values) -> Values:
    return list(chain.from_iterable(point.jacobian()))


def _drift(point: Point, direction: Values) -> Values:
    return point.drift(direction)


def _probe(point: Point, weights: Values) -> Values:
    return [point.probe(weights)]


def _probe_gradient(point: Point, weights: Values) -> Values:
    return point.probe_gradient(weights)


def _image(point: Point, _: Values) -> Values:
    return point.image()


def _guards(point: Point, _: Values) -> Values:
    return point.guards()
