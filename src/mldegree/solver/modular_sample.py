"""One random solution of equations that are linear in the data, exactly, modulo a prime."""

from functools import cached_property

import numpy as np
from flint import nmod_mat

from mldegree.solver.programs.modular import ModularProgram, random_prime, random_solution
from mldegree.solver.programs.tape import Tape
from mldegree.solver.system import Family


class ModularSample:
    """`x` solves `data`. Both are empty if a random x solves no data."""

    def __init__(self, family: Family, rng: np.random.Generator) -> None:
        self._shape, self._rng = (family.unknowns, family.parameters), rng
        self.prime = random_prime(rng)
        tape = Tape(*self._shape)
        point = family.at(tape, *tape.groups)
        self._residual = ModularProgram(tape, point.residual(), self.prime)
        entries = [entry for row in point.jacobian() for entry in row]
        self._jacobian = ModularProgram(tape, entries, self.prime)
        self.x, self.data = random_solution(self._residual, *self._shape, rng) or ([], [])

    @cached_property
    def jacobian(self) -> np.ndarray:
        return self._jacobian_for(self.data)

    def is_symmetric(self) -> bool:
        """Whether the Jacobian is, also away from the solutions."""
        anywhere = self._jacobian_for(self._rng.integers(1, self.prime, len(self.data)).tolist())
        return np.array_equal(anywhere, anywhere.T)

    def is_controllable(self, direction: list[int]) -> bool:
        """Whether [J | b] has full rank all along a line of data that x solves.

        b is the drift in this direction. By Hautus's test that is so if the Aᵏ b are a basis, where
        A = J₁ J₀⁻¹ for two points of the line. See docs/trace-line.md for what follows.
        """
        line = [self.data, self._other_data]
        if not self._other_data or nmod_mat(line, self.prime).rank() < len(line):
            return False
        drift, vectors = nmod_mat([self._residual.run(self.x + direction)], self.prime), []
        for _ in self.x:
            vectors.append(drift.entries())
            drift *= self._transposed_transition
        return bool(nmod_mat(vectors, self.prime).det())

    @cached_property
    def _other_data(self) -> list[int]:
        _, data = random_solution(self._residual, *self._shape, self._rng, self.x) or ([], [])
        return data

    @cached_property
    def _transposed_transition(self) -> nmod_mat:
        jacobians = self.jacobian, self._jacobian_for(self._other_data)
        first, second = (nmod_mat(matrix.T.tolist(), self.prime) for matrix in jacobians)
        return first.solve(second)

    def _jacobian_for(self, data: list[int]) -> np.ndarray:
        return np.array(self._jacobian.run(self.x + data)).reshape(len(self.x), len(self.x))
