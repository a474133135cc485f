"""Follows solution paths x(t) to t = 1, one in each lane.

A step costs one run of the corrector program: inputs (x, t, route), outputs two Newton corrections
that share one Jacobian. Their ratio measures how far inside Newton's basin the prediction fell, and
so sets the next step.

Nothing is proved here. A path may fail or jump to a neighbour; whatever it reaches is only a
candidate for certification.
"""

from typing import NamedTuple

import numpy as np

from mldegree.kernels.doubles import (
    read,
    squared_modulus,
)
from mldegree.kernels.interpreter import Program, put, run_balls, run_doubles
from mldegree.kernels.jit import by_length, inline, kernel
from mldegree.kernels.lanes import WIDTH, Lanes, bits, load, muladd, splat, sqrt, store, where
from mldegree.kernels.predictor import predict, remember
from mldegree.kernels.tracker_state import (
    ERROR,
    NODE,
    NODES_KNOWN,
    PATH,
    SCALE,
    STEP,
    STEPS,
    TIME,
    State,
    node_count,
    table_row,
)

DOUBLE = (0,)


class Settings(NamedTuple):
    limbs: tuple  # its length is the number of doubles in a real number
    aim: float  # the ratio of the two corrections that steps are sized for
    accept: float  # the largest ratio that a step may have
    stride: float  # a larger relative correction can contract by luck, so this counts as on target
    noise: float  # corrections below this relative size count as rounding error
    first_step: float
    max_steps: float


class Paths(NamedTuple):
    """A row for each path, updated in place: its last good point, and the time of that point."""

    points: np.ndarray
    times: np.ndarray
    errors: np.ndarray  # the relative size of the last correction
    steps: np.ndarray
    tails: np.ndarray  # by path, further limb and unknown


@inline
def _smaller(a: Lanes, b: float) -> Lanes:
    return where(a < b, a, b)


@by_length(lambda limbs, program, state: run_doubles(program.code, program.factors, state.rows, ()))
def _correct(limbs: tuple, program: Program, state: State) -> None:
    run_balls(program, state.rows, state.ball_rows, limbs)


@inline
def _begin(state: State, lane: int, paths: Paths, path: int, settings: Settings) -> None:
    control, table, limbs = state.control, state.table, settings.limbs
    for row in range(NODE + node_count(limbs)):
        control[row, lane] = 0.0
    control[TIME, lane] = control[NODE, lane] = paths.times[path]
    control[STEP, lane] = settings.first_step * (1 - paths.times[path])
    # Many nodes would magnify the start's error, so it becomes a node only once it is corrected.
    control[NODES_KNOWN, lane], control[PATH, lane] = len(limbs) == 1, path
    for row in range(table_row(paths.points.shape[1], 0, 0, limbs)):
        table[row, lane] = 0.0
    for i in range(paths.points.shape[1]):
        control[SCALE + i, lane] = 0.0
        real, imaginary = table_row(i, 0, 0, limbs), table_row(i, 1, 0, limbs)
        for limb in range(len(limbs)):
            z = paths.tails[path, limb - 1, i] if limb else paths.points[path, i]
            table[real + limb, lane], table[imaginary + limb, lane] = z.real, z.imag


@inline
def _end(state: State, lane: int, paths: Paths, limbs: tuple) -> None:
    control, table = state.control, state.table
    path = int(control[PATH, lane])
    for i in range(paths.points.shape[1]):
        real, imaginary = table_row(i, 0, 0, limbs), table_row(i, 1, 0, limbs)
        paths.points[path, i] = complex(table[real, lane], table[imaginary, lane])
        for limb in range(1, len(limbs)):
            z = complex(table[real + limb, lane], table[imaginary + limb, lane])
            paths.tails[path, limb - 1, i] = z
    paths.times[path], paths.steps[path] = control[TIME, lane], control[STEPS, lane]
    paths.errors[path] = np.sqrt(control[ERROR, lane])


@inline
def _measure(state: State, unknowns: int, outputs: np.ndarray) -> tuple[Lanes, Lanes]:
    """The squared relative sizes of the two corrections."""
    first, second = splat(1e-300), splat(1e-300)
    for i in range(unknowns):
        scale = 1.0 / (1.0 + squared_modulus(read(state.rows, i)))
        store(state.control, SCALE + i, scale)
        first = muladd(squared_modulus(read(state.rows, outputs[i])), scale, first)
        second = muladd(squared_modulus(read(state.rows, outputs[unknowns + i])), scale, second)
    return first, second


@inline
def _step(program: Program, settings: Settings, state: State, unknowns: int) -> int:
    """Try one step in every lane, or at t = 1 one more correction. Give the lanes that are over."""
    control, limbs = state.control, settings.limbs
    before, step = load(control, TIME), load(control, STEP)
    starting = load(control, NODES_KNOWN) < 1.0
    t = where(starting, before, _smaller(before + step, 1.0))
    series = predict(state, unknowns, t, limbs)
    _correct(limbs, program, state)
    first, second = _measure(state, unknowns, program.outputs)
    # Squared, like the sizes.
    contraction = second / (first + settings.noise**2)
    stride = first * (settings.aim / settings.stride) ** 2
    badness = where(contraction < stride, stride, contraction)
    arrived = before >= 1.0
    accepted = (badness < settings.accept**2) | arrived | starting
    factor = sqrt(sqrt(sqrt(settings.aim**2 / badness)))
    growth = where(load(control, NODES_KNOWN) < 3.0, 4.0, 2.0)
    factor = _smaller(factor if len(limbs) == 1 else sqrt(factor), growth)  # by the order
    step = where(starting, step, (t - before) * where(accepted, factor, 0.45))
    remember(state, program.outputs, t, series, accepted, limbs)
    steps = load(control, STEPS) + 1.0
    store(control, STEP, step)
    store(control, STEPS, steps)
    store(control, ERROR, second)
    settled = arrived & ((second < min(settings.noise, 1e-12) ** 2) | ~(second < 0.01 * first))
    stalled = step < muladd(1e-14, t, min(settings.noise, 1e-14))
    return bits(settled | ((load(control, TIME) < 1.0) & ((steps > settings.max_steps) | stalled)))


@kernel
def track(
    program: Program,
    settings: Settings,
    state: State,
    paths: Paths,
    route: np.ndarray,
    routes: np.ndarray,
    begun: int,
    busy: int,
    ticks: int,
) -> tuple[int, int]:
    """Work for at most `ticks` steps. Path r takes the corrector's inputs `routes[route[r]]`.

    `begun` counts the paths that have been started and `busy` has a bit for each lane in use. Both
    start at 0 and are returned, to be passed to the next call.
    """
    (count, unknowns), limbs = paths.points.shape, settings.limbs
    for _ in range(ticks):
        if busy != (1 << WIDTH) - 1 and begun < count:
            for lane in range(WIDTH):
                if not busy >> lane & 1 and begun < count:
                    _begin(state, lane, paths, begun, settings)
                    put(state.rows, len(limbs) * unknowns + 1, lane, routes[route[begun]])
                    busy |= 1 << lane
                    begun += 1
        if not busy:
            break
        over = _step(program, settings, state, unknowns) & busy
        if over:
            for lane in range(WIDTH):
                if over >> lane & 1:
                    _end(state, lane, paths, limbs)
            busy &= ~over
    return begun, busy
