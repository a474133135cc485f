"""The built-in engine: monodromy, then Krawczyk boxes and the trace test."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from operator import attrgetter

import numpy as np

from mldegree.counts import Check, Count, Interrupted, Stage, Status, Stop
from mldegree.deadline import Deadline, OutOfTime
from mldegree.options import Options, Progress
from mldegree.solver.attempt import Attempt, Blurred, TooMany
from mldegree.solver.problem import Checkpoint, Countable, State
from mldegree.solver.proof.ledger import Ledger
from mldegree.solver.workers import Workers

# A user's random model may come from the same seed, and our choices must not repeat its draws.
_STREAM = 0x6D6C6465
# Attempts in a row that may fail to find anything new. Fresh base points mend bad luck, but not
# what a model's constants hide.
_FRUITLESS_ATTEMPTS, _FRUITLESS_WITH_CONSTANTS = 8, 2
# Terms of a series for an exact count: up to the first it is the cheapest check (a tenth of a
# second), and up to the second it is the last resort (some seconds).
_FEW_TERMS, _MOST_TERMS = 1_200, 9_000
# Up to this many bits, the scaled trace test is cheaper for all but a quarter as many terms.
_CHEAP_BITS = 100
# Once the count is known exactly, the search is only for the certificate's sake.
_EFFORT_WHEN_EXACT = 0.2
# Where loops suffice, a point that they long miss is often bad luck, which a fresh start mends.
# So it is with a narrowed slice, which only the first attempt has.
_FIRST_EFFORT = 0.5


def count(
    problem: Countable,
    options: Options,
    progress: Progress | None = None,
    checkpoint: Checkpoint | None = None,
) -> Count:
    """Count the solutions. Without a check of completeness, the count is a lower bound."""
    deadline = options.deadline()
    with Workers(options.threads, deadline) as workers, deadline.watched():
        return _Counter(problem, options, workers, progress, checkpoint).run()


class _Counter:
    """Makes attempts until one passes a check of completeness, or they stop finding anything."""

    def __init__(
        self,
        problem: Countable,
        options: Options,
        workers: Workers,
        progress: Progress | None = None,
        checkpoint: Checkpoint | None = None,
    ) -> None:
        self.problem, self.options = problem, options
        self.workers, self.progress, self.checkpoint = workers, progress, checkpoint
        self.bits, self.exact = problem.constant_bits(), problem.exact_degree()
        self.best = Count(0, Status.LOWER_BOUND)
        self.best_ledger: Ledger | None = None
        self.attempt: Attempt | None = None  # while one is unfinished
        self.paths = 0
        self._number = 0  # of the attempt
        self._latest: Attempt | None = None  # whose state may be saved
        self._proved_before = 0  # by attempts before a checkpoint; it can only deny completeness
        self._tried_exact_terms = 0
        self._is_blurred = False

    def run(self) -> Count:
        try:
            result = self._search()
        except OutOfTime:
            result = self._stopped(Stop.TIME)
        except TooMany:
            result = self._stopped(Stop.SIZE)
        except KeyboardInterrupt:
            result = self._stopped(Stop.INTERRUPT)
            self._save()
            raise Interrupted(result) from None
        self._save(is_complete=result.status is not Status.LOWER_BOUND)
        if self.options.confirm and self.best_ledger is not None:
            result = self._confirmed(result, self.best_ledger)
        if self.options.quick and result.status is Status.COMPLETE:
            return Count(result.value, Status.ESTIMATE, result.paths)
        return result

    def _search(self) -> Count:
        if self.exact == 0:
            return self._complete(Check.EXACT)
        if self.checkpoint:
            self.checkpoint.restore(self._resume)
        allowed = _FRUITLESS_WITH_CONSTANTS if self.bits else _FRUITLESS_ATTEMPTS
        fruitless, is_missing = 0, False
        while True:
            attempt = self._latest = self.attempt = self.attempt or self._new_attempt()
            if not attempt.system.has_solutions:
                self.exact = 0
                return self._complete(Check.EXACT)
            if self.options.quick and attempt.system.loops_suffice:
                return Count(attempt.estimate(), Status.ESTIMATE, attempt.paths)
            before = self.best.value
            outcome = self._try(attempt)
            if isinstance(outcome, Check):
                return self._complete(outcome)
            fruitless = 0 if self.best.value > before else fruitless + 1
            is_missing = outcome is Stop.MISSING or (is_missing and fruitless > 0)
            if fruitless >= allowed or (self.exact is not None and before):
                return self._stopped(Stop.MISSING if is_missing else Stop.UNDECIDED)
            self._latest = None
            self._number += 1

    def _new_attempt(self) -> Attempt:
        """Its choices follow from the seed and its number alone, so a later run can repeat them."""
        self.rng = np.random.default_rng([_STREAM, self.options.seed, self._number])
        system = self.problem.system(self.rng)
        if not self._number:
            system.narrow(self.rng)
        return Attempt(
            system, self.rng, self.workers, self.options, self._on_batch, self._is_blurred
        )

    def _resume(self, state: State) -> None:
        self._number, self._proved_before, self.paths = state["attempt"].tolist()
        attempt = self._new_attempt()
        attempt.restore(state)
        # Otherwise every run would add the routes that the one before it added.
        self.rng.bit_generator.advance((attempt.paths + 1) << 64)  # type: ignore[attr-defined]
        self.attempt = attempt

    def _on_batch(self) -> None:
        if self.progress and self._latest:
            self.progress(self._latest.remark, self._latest.fibres.size)
        if self.checkpoint and self.checkpoint.is_due():
            self._save()

    def _save(self, is_complete: bool = False) -> None:
        if self.checkpoint and self._latest:
            with Deadline().watched():
                self.checkpoint.save(partial(self._state, self._latest), is_complete)

    def _state(self, attempt: Attempt) -> State:
        earlier_paths = self.paths - (0 if self.attempt else attempt.paths)
        proved = max(self.best.value, self._proved_before)
        return {"attempt": np.array([self._number, proved, earlier_paths]), **attempt.state()}

    def _try(self, attempt: Attempt) -> Check | Stop:
        """The check that this attempt passed, or what it knows instead."""
        try:
            attempt.start()
            self._count_exactly(attempt, _FEW_TERMS if self.bits > _CHEAP_BITS else _FEW_TERMS // 4)
            traces = attempt.complete(self._effort(attempt))
        except Blurred:
            self._keep(attempt, attempt.certified())
            if self._is_blurred:
                self._count_exactly(attempt, _MOST_TERMS)
            self._is_blurred = True
            return Stop.UNDECIDED
        found = replace(attempt.certified(), traces=traces)
        # A count below what an earlier attempt proved is incomplete, whatever its traces.
        is_best = self._keep(attempt, found) and found.value >= self._proved_before
        if self.exact is not None and self.exact < self.best.value:
            self.exact = None  # an unlucky prime
        if self.exact is not None:
            return Check.EXACT if self.best.value == self.exact else Stop.MISSING
        outcome: Check | Stop
        if traces and is_best:
            outcome = self._check_at_scale(attempt) if self.bits else Check.TRACE
        else:
            outcome = Stop.MISSING if attempt.is_refuted() else Stop.UNDECIDED
        if isinstance(outcome, Stop):
            self._count_exactly(attempt, _MOST_TERMS)
        return Check.EXACT if self.exact == self.best.value else outcome

    def _effort(self, attempt: Attempt) -> float:
        if self.exact is not None:
            return _EFFORT_WHEN_EXACT
        is_first_try = not self._number and attempt.system.loops_suffice
        return _FIRST_EFFORT if is_first_try or attempt.system.is_narrowed else 1.0

    def _count_exactly(self, attempt: Attempt, most_terms: int) -> None:
        if self.bits and self.exact is None and most_terms > self._tried_exact_terms:
            from mldegree.solver.proof.exact_count import exact_count

            self._tried_exact_terms = most_terms
            attempt.enter(Stage.COUNTING)
            # Ill-conditioned copies can swell a fibre, which is never really far above its slice.
            known = min(attempt.fibres.size, 4 * attempt.slices.size + 1), attempt.slices.size
            # An exact count divides by zero only if the prime is unlucky.
            with suppress(ZeroDivisionError):
                self.exact = exact_count(attempt.system, *known, most_terms, self.rng, self.workers)

    def _check_at_scale(self, attempt: Attempt) -> Check | Stop:
        from mldegree.solver.proof.scaled_trace import (
            Outcome,
            cheaper_side,
            needs_arb,
            scaled_trace_test,
        )

        attempt.enter(Stage.REFINING)
        fibre, cut = cheaper_side(attempt.sides)
        self.bits = self.problem.constant_bits(self.best.value)
        bits = max(self.bits, attempt.system.least_bits(self.best.value))
        if needs_arb(fibre, cut, bits) and self._meets_generic_bound():
            return Check.GENERIC_BOUND
        outcome = scaled_trace_test(fibre, cut, bits, self.workers)
        if outcome is Outcome.PASSED:
            return Check.SCALED_TRACE
        return Stop.MISSING if outcome is Outcome.REFUTED else Stop.UNDECIDED

    def _meets_generic_bound(self) -> bool:
        """No model has more solutions than a random one of its shape, which hides none."""
        relative = self.problem.generic_relative()
        if relative is None:
            return False
        options = Options(self.options.seed, jobs=self.options.jobs, max_solutions=self.best.value)
        bound = _Counter(relative, options, self.workers).run()
        return bound.status is Status.COMPLETE and bound.value == self.best.value

    def _keep(self, attempt: Attempt, found: Count) -> bool:
        """Close an attempt. Say whether no earlier one proved more."""
        self.attempt, self.paths = None, self.paths + found.paths
        self.best = max(found, self.best, key=attrgetter("value"))
        if self.best is found and found.fibre is not None:
            self.best_ledger = max(attempt.fibre_ledgers, key=len)
        return self.best is found

    def _complete(self, check: Check) -> Count:
        value = self.best.value if self.exact is None else self.exact
        traces = self.best.traces if value == self.best.value else ()
        return Count(value, Status.COMPLETE, self.paths, self.best.fibre, traces, check)

    def _stopped(self, stop: Stop) -> Count:
        if self.attempt:
            self._keep(self.attempt, self.attempt.salvage(unhurried=stop is Stop.SIZE))
        if self.exact is not None and self.exact >= self.best.value:
            return self._complete(Check.EXACT)
        stage = self._latest.stage if self._latest else Stage.SOLVING
        return replace(self.best, paths=self.paths, traces=(), stop=stop, stage=stage)

    def _confirmed(self, result: Count, ledger: Ledger) -> Count:
        from mldegree.solver.proof.rationality import confirm

        if result.stop in (Stop.TIME, Stop.SIZE) or not 0 < len(ledger) == result.value:
            return result
        try:
            outcome = confirm(ledger, self.bits, self.rng, self.workers, self.progress)
        except KeyboardInterrupt:
            raise Interrupted(result) from None
        if outcome.refuted:
            return Count(
                result.value,
                Status.LOWER_BOUND,
                result.paths,
                result.fibre,
                stop=Stop.MISSING,
                confirmation=outcome,
            )
        return replace(result, confirmation=outcome)
