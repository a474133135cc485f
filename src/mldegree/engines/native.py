"""The built-in engine: monodromy, then Krawczyk boxes and the trace test."""

from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter

import numpy as np

from mldegree.counts import Count, Interrupted, Status
from mldegree.engines.attempt import Attempt, TooMany
from mldegree.graphs.covers import chordal_cover
from mldegree.graphs.moving import moving_edges
from mldegree.homotopy.fill_in import FillInSystem
from mldegree.homotopy.linear import LinearSystem
from mldegree.homotopy.system import System
from mldegree.homotopy.workers import OutOfTime, Workers
from mldegree.kernels.jit import announce_compilation
from mldegree.models.problems import GraphProblem, Problem
from mldegree.options import Options, Progress

# A user's random model may come from the same seed, and our choices must not repeat its draws.
_STREAM = 0x6D6C6465


def count(problem: Problem, options: Options, progress: Progress | None = None) -> Count:
    """Count the solutions. Only a limit ends this early, and then the count is a lower bound."""
    announce_compilation()
    rng = np.random.default_rng([_STREAM, options.seed])
    attempt, paths, best = None, 0, Count(0, Status.LOWER_BOUND)
    try:
        with Workers(options.threads, options.deadline()) as workers:
            for system in systems(problem, rng):
                attempt = Attempt(system, rng, workers, options, progress)
                if options.quick:
                    return Count(attempt.estimate(), Status.ESTIMATE, attempt.paths)
                traces, found = attempt.complete(), attempt.certified()
                paths += found.paths
                # A count below what an earlier attempt proved is incomplete, whatever its traces.
                if traces and found.value >= best.value:
                    return replace(found, status=Status.COMPLETE, paths=paths, traces=traces)
                attempt, best = None, max(found, best, key=attrgetter("value"))
    except (OutOfTime, TooMany, KeyboardInterrupt) as stop:
        if attempt:
            found = attempt.salvage(unhurried=isinstance(stop, TooMany))
            paths, best = paths + found.paths, max(found, best, key=attrgetter("value"))
        if isinstance(stop, KeyboardInterrupt):
            raise Interrupted(replace(best, paths=paths)) from None
    return replace(best, paths=paths)


def systems(problem: Problem, rng: np.random.Generator) -> Iterator[System]:
    """Ever new systems for a problem, each with its own random choices, such as a chordal cover."""
    while True:
        if isinstance(problem, GraphProblem):
            graph = problem.vertices, problem.edges
            yield FillInSystem(problem, chordal_cover(*graph, rng), moving_edges(*graph, rng))
        else:
            yield LinearSystem(problem, rng)
