"""Lowers a loop's body once, as an `scf.for` or an `scf.while`.

What the loop carries is found by guessing: lower the body on the guess, widen the guess by what
comes out, and repeat until it holds.
"""

import functools
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

from scytale.frontends.mlir_writer import Region
from scytale.frontends.python.emission import checks, paths
from scytale.frontends.python.emission.context import Context
from scytale.frontends.python.model.integers import BOOL, INT64, IntegerType
from scytale.frontends.python.model.kinds import ZERO, Interval, Kind
from scytale.frontends.python.model.refusal import Failure, Refusal
from scytale.frontends.python.model.symbols import (
    ABSENT,
    Drift,
    Flow,
    Key,
    List,
    Offset,
    Scalar,
    Slots,
    State,
    Unusable,
    Value,
    Variable,
    join_drifts,
)
from scytale.frontends.python.operations import forms, merging, scalars
from scytale.frontends.python.operations.forms import (
    Boxed,
    Elements,
    Fixed,
    Form,
    Items,
    Leaf,
    Number,
    Place,
)
from scytale.frontends.python.operations.real_values import Origin

_MAX_GUESSES = 7
# After so many, a typed value is given its whole range, so that the guesses settle in time.
_CAREFUL_GUESSES = 5
_GROWS = Unusable(
    "is a Python int that may grow without bound in a loop; give it a type, as in total = U32(0)"
)

_LENGTHENS = Unusable("gains items in a loop whose rounds cannot be written out")
# The most entries of a dict that a loop carries. Each round reads them all.
_MAX_SLOTS = 256

_Counter: TypeAlias = tuple[Key, Place]
"""Some leaves that a loop carries. Each one's drift counts from any of them."""
_Jump: TypeAlias = Callable[[_Counter, Kind | None, Kind], Kind]


@dataclass
class Loop:
    """A `for` has a `count`. A `while` has a `test`, which runs before each round."""

    body: Callable[[int | Scalar], Flow]
    count: int | Scalar | None = None
    test: Callable[[], bool | Scalar] | None = None
    max_iter: int | None = None
    sink: list[Value] | None = None
    """For a comprehension, the items so far, to which the body adds."""

    @property
    def most_rounds(self) -> int:
        if self.count is not None:
            return max(0, min(INT64.high, scalars.kind_of(self.count).span.high))
        return INT64.high if self.max_iter is None else self.max_iter


class _Roller:
    def __init__(self, cx: Context, loop: Loop) -> None:
        self.cx, self.loop = cx, loop
        self.running, self.broke, self.returned = (cx.hidden_variable() for _ in range(3))
        first = loop.test() if loop.test else True
        self.is_endless = loop.test is not None and first is True
        cx.state.slots |= {self.running: first, self.broke: False, self.returned: False}
        self.start = cx.state
        self.first_root = cx.next_root + 1
        self.forms: dict[Key, Form] = {}
        if loop.test:
            self.forms[self.running] = Number(Kind.of(bool), BOOL)
        self.labels: dict[_Counter, str] = {}
        """What stands in a drift for each carried value."""
        self.starts: dict[_Counter, tuple[Interval, Drift]] = {}
        self.steps: dict[_Counter, Offset] = {}
        """How far each counter moved in the last guess's round."""
        self.assumed_steps: dict[_Counter, Offset] = {}
        """The steps on which this guess relies."""
        self.origins: dict[_Counter, Kind] = {}
        """What each real number may be after the loop, if that is sure to make a round."""

    def run(self) -> Flow:
        cx, builder = self.cx, self.cx.builder
        counter = Scalar(builder.fresh(), Kind.of(int, Interval(0, self.loop.most_rounds - 1)))
        work, guess, holds = builder.work, 0, False
        while not holds:
            builder.work, cx.next_root, guess = work, self.first_root - 1, guess + 1
            types = forms.spell_leaves(list(self.forms.values()))
            carried = [builder.fresh() for _ in types]
            with builder.region() as body:
                self._enter(self._forms_before_round(guess), carried)
                self._round(counter)
                holds = self._widen(guess)
                if holds:
                    self._note_origins()
                    builder.terminate("scf.yield", self._leaves(cx.state), types)
        builder.work += (builder.work - work) * self.loop.most_rounds

        pairs = list(zip(carried, self._leaves(self.start), strict=True))
        if self.loop.count is None:
            results = self._emit_while(pairs, types, body)
        else:
            rounds = scalars.extreme(cx, "minimum", self.loop.count, self.loop.most_rounds)
            results = builder.counted_loop(
                counter.name, scalars.raw(cx, rounds, INT64), pairs, types, body
            )
        self._enter(self._forms_after_loop(), results)
        return self._exits()

    def _emit_while(
        self, pairs: list[tuple[str, str]], types: list[str], body: Region
    ) -> list[str]:
        builder = self.cx.builder
        if not self.start.path:
            return builder.open_loop(pairs, types, body, self.loop.max_iter)
        # A loop on a path that is not taken might never end.
        with builder.region() as lines:
            results = builder.open_loop(pairs, types, body, self.loop.max_iter)
        return builder.when(paths.holds(self.cx, self.start.path), lines, results, types)

    def _leaves(self, state: State) -> list[str]:
        self.cx.state = state
        return [
            name
            for key, form in self.forms.items()
            for name in merging.flatten(self.cx, form, state.slots.get(key, ABSENT))
        ]

    def _enter(self, carried: dict[Key, Form], names: list[str]) -> None:
        self.cx.state, leaves = self.start.fork(), iter(names)
        for key, form in carried.items():
            self.cx.state.slots[key] = merging.rebuild(self.cx, form, leaves)

    def _forms_before_round(self, guess: int) -> dict[Key, Form]:
        """A counter has then moved one round less far than the loop takes it."""
        self.assumed_steps = {}

        def enter(counter: _Counter, leaf: Leaf) -> Leaf:
            kind = leaf.kind
            if counter in self.steps and guess < _CAREFUL_GUESSES:
                reach = self._reach(counter, self.loop.most_rounds - 1)
                narrowed = kind.with_cases((tag, span & reach) for tag, span in kind.cases)
                if narrowed != kind and narrowed.tags == kind.tags:
                    kind, self.assumed_steps[counter] = narrowed, self.steps[counter]
            label = self.labels.setdefault(counter, self.cx.builder.fresh())
            return replace(leaf, kind=kind, drift={label: Offset(ZERO)})

        return {key: _map_leaves(key, form, enter) for key, form in self.forms.items()}

    def _note_origins(self) -> None:
        """After `total = 0.0` and a loop of `total += x`, the literal is gone."""
        if self.loop.count is None or scalars.kind_of(self.loop.count).span.low < 1:
            return
        end = self.cx.state
        for key in self.forms:
            for counter, leaves in _group_leaves(key, Fixed(end.slots.get(key), end)).items():
                if all(leaf.kind.tags == [Origin] for leaf in leaves):
                    self.origins[counter] = functools.reduce(operator.or_, (x.kind for x in leaves))

    def _forms_after_loop(self) -> dict[Key, Form]:
        """Tells the enclosing loops how far this one moves their counters."""

        def leave(counter: _Counter, leaf: Leaf) -> Leaf:
            if isinstance(leaf, Number):
                leaf = replace(leaf, kind=self.origins.get(counter, leaf.kind))
            if counter not in self.steps:
                return replace(leaf, drift={})
            distance = self._distance(counter, self.loop.most_rounds)
            otherwise = self.steps[counter].otherwise
            drift = self.starts[counter][1].items()
            return replace(leaf, drift={x: y.or_within(otherwise) + distance for x, y in drift})

        return {key: _map_leaves(key, form, leave) for key, form in self.forms.items()}

    def _round(self, counter: Scalar) -> None:
        cx, loop = self.cx, self.loop

        def run() -> None:
            cx.state.slots |= {self.running: True, self.broke: False, self.returned: False}
            if loop.test:
                cx.state.path = ()
            start = cx.state.fork()
            try:
                merging.merge(cx, finish(loop.body(counter)))
            except Failure as failure:
                checks.record(cx, failure)
                cx.state = start
                cx.state.slots[self.running] = False

        def finish(flow: Flow) -> list[State]:
            for states, flag in ((flow.returns, self.returned), (flow.breaks, self.broke)):
                for state in states:
                    state.slots |= {self.running: False, flag: True}
            ends = Flow(flow.returns + flow.breaks)
            if flow.continues or flow.onward:
                merging.merge(cx, flow.continues + flow.onward)
                with checks.beside(cx, ends):
                    if loop.test:
                        goes_on = loop.test()
                        self.is_endless &= goes_on is True
                        cx.state.slots[self.running] = goes_on
                    ends.onward.append(cx.state)
            return ends.onward

        merging.branch(cx, True if loop.test else cx.state.slots[self.running], run, lambda: None)

    def _widen(self, guess: int) -> bool:
        """Returns whether the guess already covered the end of the round."""
        end, holds = self.cx.state, True
        always_runs = self.loop.count is not None and scalars.kind_of(self.loop.count).span.low > 0
        always_runs |= self.start.slots[self.running] is True and self.loop.test is not None
        for key in self.start.slots | end.slots:
            value = end.slots.get(key, merging.UNSET)
            if key in self.forms:
                old = self.forms[key]
            elif key in self.start.slots:
                if forms.same(self.start.slots[key], value):
                    continue
                old = Fixed(self.start.slots[key], self.start)
            elif isinstance(key, Variable) and key.frame is self.cx.frame:
                old = Fixed(ABSENT if always_runs and guess == 1 else merging.UNSET, self.start)
            else:
                continue
            self._measure_steps(key, Fixed(value, end))
            new = forms.join(old, Fixed(value, end), is_list=isinstance(key, List))
            new = self._extrapolate(key, old, self._with_room(key, old, new), self._to_reach)
            if new != old:
                holds = False
                self.forms[key] = new if guess < _MAX_GUESSES else _GROWS
            elif key in self.forms:
                # An equal form may yet have a new mark of `wrapping`.
                self.forms[key] = new
        for counter, step in self.assumed_steps.items():
            holds &= counter in self.steps and step | self.steps[counter] == step
        if not holds and guess >= _CAREFUL_GUESSES:
            self.forms = {k: self._extrapolate(k, x, x, _to_whole) for k, x in self.forms.items()}
        return holds

    def _with_room(self, key: Key, old: Form, new: Form) -> Form:
        """A list that grows is carried only if it stops, as a dict does whose keys are few."""
        slots = new.inner if isinstance(new, Boxed) else new
        if not isinstance(slots, Items) or slots.layout.cls is not Slots:
            return new
        before = forms.opened(old)
        before = before.inner if isinstance(before, Boxed) else before
        if not isinstance(before, Items) or len(before.forms) >= len(slots.forms):
            return new
        limit = slots.layout.size
        if limit and limit <= min(_MAX_SLOTS, self.loop.most_rounds) and slots is new:
            every = forms.join_all([Fixed((False, ABSENT), self.start), *slots.forms])
            return replace(slots, forms=(every,) * max(limit, len(slots.forms)))
        return new if isinstance(key, Variable) and key not in self.forms else _LENGTHENS

    def _measure_steps(self, key: Key, end: Form) -> None:
        """Notes how far some counters move in one round."""
        self.steps = {counter: x for counter, x in self.steps.items() if counter[0] != key}
        if key not in self.forms:
            return
        start = Fixed(self.start.slots.get(key, ABSENT), self.start)
        starts, ends = (_group_leaves(key, form) for form in (start, end))
        for counter, leaves in ends.items():
            label = self.labels.get(counter, "")
            offsets = [leaf.drift[label] for leaf in leaves if label in leaf.drift]
            if offsets:
                step = functools.reduce(operator.or_, offsets)
                for leaf in leaves:
                    step = step if label in leaf.drift else step.or_within(leaf.kind.span)
                first = starts.get(counter, [])
                spans = [x.kind.span for x in first] or list(filter(None, [step.otherwise]))
                if spans:
                    drift = functools.reduce(join_drifts, [x.drift for x in first] or [{}])
                    self.starts[counter] = functools.reduce(operator.or_, spans), drift
                    self.steps[counter] = step

    def _distance(self, counter: _Counter, rounds: int) -> Interval:
        return self.steps[counter].distance * Interval(0, rounds)

    def _reach(self, counter: _Counter, rounds: int) -> Interval:
        """All that a counter can come to in some rounds."""
        start, otherwise = self.starts[counter][0], self.steps[counter].otherwise
        return (start | (otherwise or start)) + self._distance(counter, rounds)

    def _to_reach(self, counter: _Counter, old: Kind | None, kind: Kind) -> Kind:
        """A range that has grown goes to all that a counter can reach, or to its whole type."""
        seen, cases, reach = dict(old.cases if old else ()), [], None
        if counter in self.steps:
            reach = self._reach(counter, self.loop.most_rounds)
            if limits := self.steps[counter].limits:
                # A counter that is clamped stays between its first value and its limits.
                clamped = (self.starts[counter][0] | limits) & reach
                reach = clamped if kind.span | clamped == clamped else reach
        for tag, span in kind.cases:
            whole = Interval.of(tag) if isinstance(tag, IntegerType) else None
            if tag in seen and span != seen[tag]:
                span = seen[tag] | (reach & whole if reach and whole else reach or whole or span)
            cases.append((tag, span))
        return kind.with_cases(cases)

    def _extrapolate(self, key: Key, old: Form, new: Form, jump: _Jump) -> Form:
        """Jumps ahead where a range is growing."""

        def widen(old: Form, new: Form, at: Place, *, is_list: bool = False) -> Form:
            seen = old.kind if isinstance(old, Number | Elements) else None
            match new:
                case Number(kind):
                    return self._carried(jump((key, at), seen, kind))
                case Elements(kind=kind):
                    return new.holding(jump((key, at), seen, kind), {})
                case Items(parts):
                    if forms.is_optional(new) and isinstance(old, Fixed) and old.value is None:
                        self._check_may_start_as_none()
                    before = forms.opened(old) if isinstance(old, Fixed) else old
                    is_alike = isinstance(before, Items) and len(before.forms) == len(parts)
                    olds = (
                        before.forms
                        if isinstance(before, Items) and is_alike
                        else [old] * len(parts)
                    )
                    places = zip(olds, forms.places(new, is_list=is_list), strict=True)
                    return replace(new, forms=tuple(widen(x, y, at + p) for x, (p, y) in places))
                case Boxed(inner, roots):
                    widened = widen(
                        old.inner if isinstance(old, Boxed) else old, inner, at, is_list=True
                    )
                    assert isinstance(widened, Items | Elements)
                    # Memory from an earlier round is not what the same line allocates in this one.
                    aged = frozenset(-root if root >= self.first_root else root for root in roots)
                    return replace(new, inner=widened, roots=aged)
            return new

        return widen(old, new, (), is_list=isinstance(key, List))

    def _carried(self, kind: Kind) -> Number:
        if isinstance(self.loop.count, int):
            # The compiler narrows it, and finds a reduction only where no cast cuts it.
            return Number(kind, kind.carrier)
        # It may not know this range, and each bit that is carried may cost a bootstrap.
        return Number(kind, min(kind.carrier, kind.span.narrowest, key=lambda type: type.width))

    def _check_may_start_as_none(self) -> None:
        """After `best = None` the first round often settles it, and then no flag is needed."""
        if isinstance(self.loop.count, int):
            raise Refusal("this loop starts with a value that is None, and then changes it")

    def _exits(self) -> Flow:
        state, flow = self.cx.state, Flow()
        del state.slots[self.running]
        flags = [state.slots.pop(self.returned), state.slots.pop(self.broke)]
        ways = zip(flags, (flow.returns, flow.breaks), strict=True)
        possible = [(flag, states) for flag, states in ways if isinstance(flag, Scalar)]
        last = possible.pop()[1] if self.is_endless and possible else flow.onward
        for flag, states in possible:
            states.append(state.fork((flag.name, True)))
            state.path += ((flag.name, False),)
        last.append(state)
        return flow


def _map_leaves(key: Key, form: Form, change: Callable[[_Counter, Leaf], Leaf]) -> Form:
    return forms.map_leaves(form, lambda at, x: change((key, at), x), is_list=isinstance(key, List))


def _group_leaves(key: Key, form: Form) -> dict[_Counter, list[Leaf]]:
    groups: dict[_Counter, list[Leaf]] = {}
    for place, leaf in forms.leaves(form, is_list=isinstance(key, List)):
        groups.setdefault((key, place), []).append(leaf)
    return groups


def _to_whole(_: _Counter, __: Kind | None, kind: Kind) -> Kind:
    return kind.with_cases(
        (tag, Interval.of(tag) if isinstance(tag, IntegerType) else span)
        for tag, span in kind.cases
    )


def roll(cx: Context, loop: Loop) -> Flow:
    """The flow goes onward where the loop ends by itself."""
    cx.has_rolled, rounds = True, cx.rounds
    cx.rounds *= loop.most_rounds
    try:
        return _Roller(cx, loop).run()
    finally:
        cx.rounds = rounds
