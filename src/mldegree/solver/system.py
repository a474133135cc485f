"""What the tracker, the Krawczyk test and the trace test need to know about a model."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from mldegree.counts import Fibre
from mldegree.solver.programs.elimination import Factorisation, Matrix
from mldegree.solver.programs.tape import Tape, Value, Values


class Scalings(NamedTuple):
    """Symmetries of a family, one in each row: what they multiply by. All have modulus 1."""

    parameters: np.ndarray
    unknowns: np.ndarray
    features: np.ndarray | None = None  # for a `System`


class Equations(ABC):
    """A system at one point of a tape. Each method records the instructions for its answer."""

    @abstractmethod
    def residual(self) -> list[Value]: ...

    @abstractmethod
    def jacobian(self) -> Matrix: ...

    def image(self) -> list[Value]:
        """Functions of the unknowns alone that tell solutions apart, if `image_size` is not 0."""
        return []

    def guards(self) -> list[Value]:
        """Values that must be proved finite before a solution counts."""
        return []

    def other_chart(self) -> list[Value]:
        """The same point in edge weights or, if it is given in those, in the fill-in entries."""
        raise NotImplementedError


class Point(Equations):
    """Equations with what the trace test adds: a direction in the data, and a probe.

    The probe ℓ is a weighted sum of `System.features` functions of the unknowns. With random
    weights it tells any two solutions apart. Each feature is multiplied by γ^feature_weight when
    the parameters are by γ, and the fewer poles they have, the cheaper the test.
    """

    @abstractmethod
    def drift(self, direction: Values) -> list[Value]:
        """The derivative of the residual as the parameters move in this direction."""

    @abstractmethod
    def probe(self, weights: Values) -> Value: ...

    @abstractmethod
    def probe_gradient(self, weights: Values) -> list[Value]: ...


class Family(ABC):
    """A square system F(x; p) = 0, whose Jacobian is symmetric in its first `symmetric` rows.

    For monodromy its solutions (x, p) must form one irreducible variety, and it must be
    homogeneous: when p is multiplied by γ, unknown i is multiplied by γ^weights[i].
    """

    unknowns: int
    parameters: int
    symmetric: int
    weights: np.ndarray
    # If not 0, solutions with the same `image`, of this many values, count as one.
    image_size = 0

    @abstractmethod
    def at(self, tape: Tape, x: Values, p: Values) -> Equations: ...

    def start_pairs(self, rng: np.random.Generator, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Rows of solutions, and the rows of parameters that they solve. Only monodromy asks."""
        raise NotImplementedError

    def scalings(self, turns: np.ndarray) -> Scalings:
        """Those that homogeneity gives, with γ = exp(2πi·turn)."""
        gammas = coarse(np.exp(2j * np.pi * turns))[:, None]
        return Scalings(gammas.repeat(self.parameters, axis=1), gammas**self.weights)

    def factorise(self, tape: Tape, equations: Equations) -> Factorisation:
        return Factorisation(tape, equations.jacobian(), self.symmetric)


class System(Family):
    """The family of a statistical model, whose parameters are the data.

    The trace test moves those whose indices are in `moving`. The solutions must stay irreducible
    when the others are held at generic values. It reads the features in `probed`, or else all, and
    those must tell the solutions apart.
    """

    moving: list[int]
    features: int
    probed: list[int] | None = None
    feature_weight = 1
    is_narrowed = False
    has_solutions = True  # for generic data
    loops_suffice = True  # for a quick count; see `pencil` for where they do not

    @abstractmethod
    def at(self, tape: Tape, x: Values, p: Values) -> Point: ...

    def narrow(self, rng: np.random.Generator) -> None:
        """Move or read less, for a smaller slice. Its points may be harder to reach."""

    def least_bits(self, solutions: int) -> int:
        """What this line and probe need in the scaled trace test, if more than the model does."""
        return 0

    def base_points(self, rng: np.random.Generator) -> np.ndarray:
        """Two rows of `coarse` parameters, which are generic and independent up to symmetries."""
        return coarse(random_complex(rng, 2, self.parameters))

    def first_scalings(self, rng: np.random.Generator, count: int) -> Scalings:
        """Symmetries of the first base point, from which straight routes to the second mix well."""
        scalings = self.scalings(even_turns(rng, count))
        gammas = scalings.parameters[:, :1].repeat(self.features, axis=1)
        return scalings._replace(features=gammas**self.feature_weight)

    def fibre(self, p: np.ndarray, solutions: np.ndarray, tails: np.ndarray | None = None) -> Fibre:
        """These parameters and solutions, exactly, in the model's own terms."""
        return Fibre(p, solutions, tails)


def coarse(numbers: np.ndarray) -> np.ndarray:
    """Rounded to 24 binary places, so that a route between multiples of them starts exactly."""
    return np.round(numbers * 2**24) / 2**24


def even_turns(rng: np.random.Generator, count: int) -> np.ndarray:
    return rng.random() + np.arange(count) / count


def random_complex(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Numbers near the unit circle, which keeps generic data well scaled."""
    return np.exp(2j * np.pi * rng.random(shape)) * rng.uniform(0.7, 1.3, shape)
