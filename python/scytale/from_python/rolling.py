"""Lowers a loop's body once, as an `scf.for` or an `scf.while`.

What the loop carries is found by guessing: lower the body on the guess, widen the guess by what
comes out, and repeat until it holds.
"""

from collections.abc import Callable
from dataclasses import dataclass

from scytale.from_python import merging, scalars
from scytale.from_python.context import Context
from scytale.from_python.kinds import ZERO, Interval, Kind
from scytale.from_python.merging import Boxed, Elements, Fixed, Form, Items, Number
from scytale.from_python.symbols import ABSENT, Flow, Key, Scalar, State, Unusable, Value, Variable
from scytale.from_python.types import BOOL, INT64, IntegerType

_MAX_GUESSES = 7
_GROWS = Unusable(
    "is a Python int that may grow without bound in a loop; give it a type, as in total = U32(0)"
)


@dataclass
class Loop:
    """A `for` has a `count`. A `while` has a `test`, which runs before each round."""

    body: Callable[[int | Scalar], Flow]
    count: int | Scalar | None = None
    test: Callable[[], bool | Scalar] | None = None
    max_iter: int | None = None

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
        if loop.test and cx.state.path:
            # A loop on a path that is not taken might never end.
            taken = merging.holds(cx, cx.state.path)
            both = scalars.op(cx, "andi", BOOL, taken, scalars.condition(cx, first))
            first = Scalar(both, Kind.of(bool))
        cx.state.slots |= {self.running: first, self.broke: False, self.returned: False}
        self.start = cx.state
        self.first_root = cx.next_root + 1
        self.forms: dict[Key, Form] = {}
        if loop.test:
            self.forms[self.running] = Number(Kind.of(bool), BOOL)
        self.distances: dict[Key, Interval] = {}

    def run(self) -> Flow:
        cx, builder = self.cx, self.cx.builder
        counter = Scalar(builder.fresh(), Kind.of(int, Interval(0, self.loop.most_rounds - 1)))
        work, guess, holds = builder.work, 0, False
        while not holds:
            builder.work, cx.next_root, guess = work, self.first_root - 1, guess + 1
            types = merging.spell_leaves(list(self.forms.values()))
            carried = [builder.fresh() for _ in types]
            with builder.region() as body:
                origins = self._enter(carried)
                self._round(counter)
                holds = self._widen(origins, guess)
                if holds:
                    builder.terminate("scf.yield", self._leaves(cx.state), types)
        builder.work += (builder.work - work) * self.loop.most_rounds

        pairs = list(zip(carried, self._leaves(self.start), strict=True))
        if self.loop.count is None:
            results = builder.open_loop(pairs, types, body, self.loop.max_iter)
        else:
            count = scalars.extreme(cx, "minimum", self.loop.count, self.loop.most_rounds)
            results = builder.counted_loop(
                counter.name, scalars.raw(cx, count, INT64), pairs, types, body
            )
        self._enter(results)
        self._restore_drift()
        return self._exits()

    def _leaves(self, state: State) -> list[str]:
        self.cx.state = state
        return [
            name
            for key, form in self.forms.items()
            for name in merging.flatten(self.cx, form, state.slots.get(key, ABSENT))
        ]

    def _enter(self, names: list[str]) -> dict[Key, str]:
        """Sets the state at a round's start. Returns the names of the carried scalars."""
        self.cx.state, leaves = self.start.fork(), iter(names)
        origins = {}
        for key, form in self.forms.items():
            value = merging.rebuild(self.cx, form, leaves)
            if isinstance(form, Number):
                value = Scalar(value.name, value.kind, {value.name: ZERO})
                origins[key] = value.name
            self.cx.state.slots[key] = value
        return origins

    def _round(self, counter: Scalar) -> None:
        cx, loop = self.cx, self.loop

        def run() -> None:
            cx.state.slots |= {self.running: True, self.broke: False, self.returned: False}
            cx.state.path = ()
            flow = loop.body(counter)
            for states, flag in ((flow.returns, self.returned), (flow.breaks, self.broke)):
                for state in states:
                    state.slots |= {self.running: False, flag: True}
            ends = flow.returns + flow.breaks
            if flow.continues or flow.onward:
                merging.merge(cx, flow.continues + flow.onward)
                if loop.test:
                    goes_on = loop.test()
                    self.is_endless &= goes_on is True
                    cx.state.slots[self.running] = goes_on
                ends.append(cx.state)
            merging.merge(cx, ends)

        merging.branch(cx, True if loop.test else cx.state.slots[self.running], run, lambda: None)

    def _widen(self, origins: dict[Key, str], guess: int) -> bool:
        """Returns whether the guess already covered the end of the round."""
        end, holds = self.cx.state, True
        always_runs = self.loop.count is not None and scalars.kind_of(self.loop.count).span.low > 0
        always_runs |= self.start.slots[self.running] is True and self.loop.test is not None
        for key in self.start.slots | end.slots:
            value = end.slots.get(key, merging.UNSET)
            if key in self.forms:
                old = self.forms[key]
            elif key in self.start.slots:
                if merging.same(self.start.slots[key], value):
                    continue
                old = Fixed(self.start.slots[key], self.start)
            elif isinstance(key, Variable) and key.frame is self.cx.frame:
                old = Fixed(ABSENT if always_runs and guess == 1 else merging.UNSET, self.start)
            else:
                continue
            reach = self._reach(key, value, origins.get(key, ""))
            new = self._extrapolate(old, merging.join(old, Fixed(value, end)), reach)
            if new != old:
                holds = False
                self.forms[key] = new if guess < _MAX_GUESSES else _GROWS
        return holds

    def _reach(self, key: Key, value: Value, origin: str) -> Interval | None:
        """All that a counter can come to, from how far it moves in one round."""
        self.distances.pop(key, None)
        start = self.start.slots.get(key)
        if (
            not isinstance(value, Scalar)
            or origin not in value.drift
            or not scalars.is_scalar(start)
        ):
            return None
        low, high = (end * self.loop.most_rounds for end in value.drift[origin].ends)
        self.distances[key] = Interval(low, high) | ZERO
        return scalars.kind_of(start).span + self.distances[key]

    def _extrapolate(self, old: Form, new: Form, reach: Interval | None = None) -> Form:
        """Jumps ahead where a range is growing."""
        match new:
            case Number(kind):
                if isinstance(old, Number):
                    seen = dict(old.kind.cases)
                    cases = []
                    for tag, span in kind.cases:
                        whole = Interval.of(tag) if isinstance(tag, IntegerType) else None
                        if tag in seen and span != seen[tag]:
                            limit = reach & whole if reach and whole else reach or whole or span
                            span = seen[tag] | limit
                        cases.append((tag, span))
                    kind = kind.with_cases(cases)
                # Each bit that crosses from round to round may cost a bootstrap.
                narrowest = kind.span.narrowest
                return Number(kind, min(kind.carrier, narrowest, key=lambda type: type.width))
            case Items(forms):
                before = old.forms if isinstance(old, Items) else [old] * len(forms)
                return Items(tuple(map(self._extrapolate, before, forms)))
            case Boxed(inner, roots):
                widened = self._extrapolate(old.inner if isinstance(old, Boxed) else old, inner)
                assert isinstance(widened, Items | Elements)
                # Memory from an earlier round is not what the same line allocates in this one.
                aged = frozenset(-root if root >= self.first_root else root for root in roots)
                return Boxed(widened, aged)
        return new

    def _restore_drift(self) -> None:
        """Tells the enclosing loops how far this one moves their counters."""
        slots = self.cx.state.slots
        for key, distance in self.distances.items():
            start, value = self.start.slots[key], slots[key]
            if isinstance(start, Scalar) and isinstance(value, Scalar):
                drift = {origin: moved + distance for origin, moved in start.drift.items()}
                slots[key] = Scalar(value.name, value.kind, drift)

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


def roll(cx: Context, loop: Loop) -> Flow:
    """The flow goes onward where the loop ends by itself."""
    cx.has_rolled = True
    return _Roller(cx, loop).run()
