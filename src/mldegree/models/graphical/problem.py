"""The counting problem of one atom."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from mldegree.models.interface import Formulated, Problem
from mldegree.options import Model

if TYPE_CHECKING:
    import numpy as np

    from mldegree.counts import Fibre
    from mldegree.models.starts import ModelStart
    from mldegree.solver.system import System


@dataclass(frozen=True)
class GraphProblem(Problem):
    """The ML degree of a graph that is not chordal, on the vertices 0, …, `vertices` − 1."""

    vertices: int
    edges: tuple[tuple[int, int], ...]
    model: Model

    def system(self, rng: np.random.Generator) -> System:
        from mldegree.graphs.covers import chordal_cover
        from mldegree.graphs.trace_line import trace_line
        from mldegree.models.graphical.fill_in import FillInSystem

        cover = chordal_cover(self.vertices, self.edges, rng)
        line = trace_line(self.vertices, self.edges, cover.fill, self.model == Model.EXTREMAL, rng)
        return FillInSystem(self, cover, line)

    def identity(self) -> str:
        return f"{self.model} graph {self.vertices} {' '.join(f'{i}-{j}' for i, j in self.edges)}"

    def difficulty(self) -> tuple[Any, ...]:
        return self.vertices, self.edges, self.model

    def polynomials(self, form: str, seed: int) -> Formulated:
        from mldegree.models.graphical.polynomials import GraphPolynomials

        writer = GraphPolynomials(self, range(1, self.vertices + 1), seed)
        system = writer.fill_system() if form == "fill" else writer.minors_system()
        return Formulated(system, partial(writer.fibre, system))

    def start(self, fibre: Fibre) -> ModelStart:
        from mldegree.models.graphical.start import GraphStart

        return GraphStart(self, fibre)
