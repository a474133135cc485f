"""Follows solution paths x(t) to t = 1, one in each lane.

The predictor extrapolates the last few points of a path by a rational function with one pole,
from their divided differences. It needs no derivatives, so a step costs one run of the corrector
program: inputs (x, t, route), outputs two Newton corrections that share one Jacobian. Their ratio
measures how far inside Newton's basin the prediction fell, and so sets the next step.

A large solution lies so near a pole of the equations that Newton's basin is a tiny fraction of its
size. With more limbs, the points have more digits and the predictor takes many more nodes.

Nothing is proved here. A path may fail or jump to a neighbour; whatever it reaches is only a
candidate for certification.
"""

from typing import NamedTuple

import numpy as np

from mldegree.kernels import expansions
from mldegree.kernels.doubles import (
    Complex,
    add_multiple,
    add_product,
    empty_sum,
    read,
    reciprocal,
    squared_modulus,
    write,
)
from mldegree.kernels.expansions import Limbs
from mldegree.kernels.interpreter import Program, put, run_balls, run_doubles
from mldegree.kernels.jit import by_length, inline, kernel
from mldegree.kernels.lanes import WIDTH, Lanes, bits, load, muladd, splat, sqrt, store, where

DOUBLE = (0,)
_FEW_NODES, _MANY_NODES, _MOST_LIMBS = 5, 12, 4
# The rows of `State.control`. One SCALE row for each unknown comes last.
_TIME, _STEP, _NODES_KNOWN, _STEPS, _ERROR, _PATH, _NODE = range(7)
_SHARE = _NODE + _MANY_NODES
_GAP = _SHARE + _MANY_NODES
SCALE = _GAP + _MOST_LIMBS * _MANY_NODES
TABLE_ROWS = 2 * _MANY_NODES  # for each limb of each unknown


class Settings(NamedTuple):
    limbs: tuple  # its length is the number of doubles in a real number
    aim: float  # the ratio of the two corrections that steps are sized for
    accept: float  # the largest ratio that a step may have
    stride: float  # a larger relative correction can contract by luck, so this counts as on target
    noise: float  # corrections below this relative size count as rounding error
    first_step: float
    max_steps: float


class State(NamedTuple):
    rows: np.ndarray  # the corrector's registers in doubles
    ball_rows: np.ndarray  # and in balls
    control: np.ndarray
    table: np.ndarray  # divided differences of each real and imaginary part, the newest point first


class Paths(NamedTuple):
    """A row for each path, updated in place: its last good point, and the time of that point."""

    points: np.ndarray
    times: np.ndarray
    errors: np.ndarray  # the relative size of the last correction
    steps: np.ndarray
    tails: np.ndarray  # by path, further limb and unknown


@inline
def _nodes(limbs: tuple) -> int:
    return _FEW_NODES if len(limbs) == 1 else _MANY_NODES


@inline
def _row(i: int, part: int, order: int, limbs: tuple) -> int:
    """Where the table has a divided difference of the real or imaginary part of unknown i."""
    return ((2 * i + part) * _nodes(limbs) + order) * len(limbs)


@inline
def _smaller(a: Lanes, b: float) -> Lanes:
    return where(a < b, a, b)


@by_length(lambda limbs, program, state: run_doubles(program.code, program.factors, state.rows, ()))
def _correct(limbs: tuple, program: Program, state: State) -> None:
    run_balls(program, state.rows, state.ball_rows, limbs)


@inline
def _widened(x: Lanes, limbs: tuple) -> Limbs:
    return (x,) + expansions.zeros(limbs + (0,))[2:]


@inline
def _begin(state: State, lane: int, paths: Paths, path: int, settings: Settings) -> None:
    control, table, limbs = state.control, state.table, settings.limbs
    for row in range(_NODE + _nodes(limbs)):
        control[row, lane] = 0.0
    control[_TIME, lane] = control[_NODE, lane] = paths.times[path]
    control[_STEP, lane] = settings.first_step * (1 - paths.times[path])
    # Many nodes would magnify the start's error, so it becomes a node only once it is corrected.
    control[_NODES_KNOWN, lane], control[_PATH, lane] = len(limbs) == 1, path
    for row in range(_row(paths.points.shape[1], 0, 0, limbs)):
        table[row, lane] = 0.0
    for i in range(paths.points.shape[1]):
        control[SCALE + i, lane] = 0.0
        real, imaginary = _row(i, 0, 0, limbs), _row(i, 1, 0, limbs)
        for limb in range(len(limbs)):
            z = paths.tails[path, limb - 1, i] if limb else paths.points[path, i]
            table[real + limb, lane], table[imaginary + limb, lane] = z.real, z.imag


@inline
def _end(state: State, lane: int, paths: Paths, limbs: tuple) -> None:
    control, table = state.control, state.table
    path = int(control[_PATH, lane])
    for i in range(paths.points.shape[1]):
        real, imaginary = _row(i, 0, 0, limbs), _row(i, 1, 0, limbs)
        paths.points[path, i] = complex(table[real, lane], table[imaginary, lane])
        for limb in range(1, len(limbs)):
            z = complex(table[real + limb, lane], table[imaginary + limb, lane])
            paths.tails[path, limb - 1, i] = z
    paths.times[path], paths.steps[path] = control[_TIME, lane], control[_STEPS, lane]
    paths.errors[path] = np.sqrt(control[_ERROR, lane])


@inline
def _difference(state: State, i: int, order: int, limbs: tuple) -> Complex:
    """A divided difference of unknown i, in doubles."""
    return load(state.table, _row(i, 0, order, limbs)), load(state.table, _row(i, 1, order, limbs))


@inline
def _series(state: State, unknowns: int, limbs: tuple) -> Complex:
    """Near a pole the divided differences grow geometrically. This factor sums all the higher."""
    overlap, norm, last = empty_sum(), splat(1e-300), _nodes(limbs) - 1
    for i in range(unknowns):
        lower, highest = _difference(state, i, last - 1, limbs), _difference(state, i, last, limbs)
        scale = load(state.control, SCALE + i)
        overlap = add_product(overlap, (lower[0] * scale, -lower[1] * scale), highest)
        norm = muladd(squared_modulus(lower), scale, norm)
    reach = load(state.control, _GAP + last * len(limbs)) / norm
    return reciprocal((1.0 - overlap[0] * reach, -overlap[1] * reach))


@inline
def _horner(state: State, old: Limbs, j: int, higher: Limbs) -> Limbs:
    """A divided difference of order j that includes the new time, from the next higher one."""
    gap = expansions.read(old, state.control, _GAP + j * len(old))
    return expansions.normalise(expansions.add_product(old, gap, higher))


@inline
def _predict(state: State, unknowns: int, t: Lanes, limbs: tuple) -> Complex:
    """Write the corrector's inputs: each limb of the unknowns in turn, then t. Give the series."""
    last = _nodes(limbs) - 1
    for j in range(last + 1):
        node = _widened(load(state.control, _NODE + j), limbs)
        gap = expansions.add_multiple(_widened(t, limbs), splat(-1.0), node)
        expansions.write(gap, state.control, _GAP + j * len(limbs))
    series = _series(state, unknowns, limbs)
    for i in range(unknowns):
        top = add_product(empty_sum(), _difference(state, i, last, limbs), series)
        for part in range(2):
            x = _widened(top[part], limbs)
            for j in range(last - 1, -1, -1):
                x = _horner(
                    state, expansions.read(limbs, state.table, _row(i, part, j, limbs)), j, x
                )
            for limb in range(len(limbs)):
                store(state.rows, 2 * (limb * unknowns + i) + part, x[limb])
    write(state.rows, len(limbs) * unknowns, (t, splat(0.0)))
    return series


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
def _remember(
    state: State, outputs: np.ndarray, series: Complex, accepted: Lanes, limbs: tuple
) -> None:
    """Put the corrected point at the front of the table, in the lanes that accept it.

    Each new difference is the predicted one plus its share of the correction. That is small, so
    the division by the gaps needs only doubles.
    """
    rows, control, table, unknowns = state.rows, state.control, state.table, len(outputs) // 2
    last = _nodes(limbs) - 1
    known, moving, share = load(control, _NODES_KNOWN), load(control, _TIME) < 1.0, splat(-1.0)
    for j in range(last + 1):
        store(control, _SHARE + j, share)
        share = where((known > j) & moving, share / load(control, _GAP + j * len(limbs)), 0.0)
    for i in range(unknowns):
        top = add_product(empty_sum(), _difference(state, i, last, limbs), series)
        error = add_multiple(read(rows, outputs[i]), 1.0, read(rows, outputs[unknowns + i]))
        for part in range(2):
            x, miss = _widened(top[part], limbs), _widened(error[part], limbs)
            for j in range(last, -1, -1):
                at = _row(i, part, j, limbs)
                old = expansions.read(limbs, table, at)
                if j < last:
                    x = _horner(state, old, j, x)
                new = expansions.normalise(
                    expansions.add_multiple(x, load(control, _SHARE + j), miss)
                )
                for limb in range(len(limbs)):
                    store(table, at + limb, where(accepted, new[limb], old[limb]))


@inline
def _advance(control: np.ndarray, t: Lanes, accepted: Lanes, nodes: int) -> None:
    for row in range(_NODE + nodes - 1, _NODE, -1):
        store(control, row, where(accepted, load(control, row - 1), load(control, row)))
    now, known = where(accepted, t, load(control, _TIME)), load(control, _NODES_KNOWN)
    store(control, _NODE, now)
    store(control, _TIME, now)
    store(control, _NODES_KNOWN, where(accepted, known + 1.0, known))


@inline
def _step(program: Program, settings: Settings, state: State, unknowns: int) -> int:
    """Try one step in every lane, or at t = 1 one more correction. Give the lanes that are over."""
    control, limbs = state.control, settings.limbs
    before, step = load(control, _TIME), load(control, _STEP)
    starting = load(control, _NODES_KNOWN) < 1.0
    t = where(starting, before, _smaller(before + step, 1.0))
    series = _predict(state, unknowns, t, limbs)
    _correct(limbs, program, state)
    first, second = _measure(state, unknowns, program.outputs)
    # Squared, like the sizes.
    contraction = second / (first + settings.noise**2)
    stride = first * (settings.aim / settings.stride) ** 2
    badness = where(contraction < stride, stride, contraction)
    arrived = before >= 1.0
    accepted = (badness < settings.accept**2) | arrived | starting
    factor = sqrt(sqrt(sqrt(settings.aim**2 / badness)))
    growth = where(load(control, _NODES_KNOWN) < 3.0, 4.0, 2.0)
    factor = _smaller(factor if len(limbs) == 1 else sqrt(factor), growth)
    step = where(starting, step, (t - before) * where(accepted, factor, 0.45))
    _remember(state, program.outputs, series, accepted, limbs)
    _advance(control, t, accepted, _nodes(limbs))
    steps = load(control, _STEPS) + 1.0
    store(control, _STEP, step)
    store(control, _STEPS, steps)
    store(control, _ERROR, second)
    settled = arrived & ((second < min(settings.noise, 1e-12) ** 2) | ~(second < 0.01 * first))
    stalled = step < muladd(1e-14, t, min(settings.noise, 1e-14))
    return bits(settled | ((load(control, _TIME) < 1.0) & ((steps > settings.max_steps) | stalled)))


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
