"""Whole programs, as a user would first write them."""

import bisect
import collections
import enum
import functools
import heapq
import itertools
import operator
from dataclasses import dataclass

import pytest
from agreement import assert_agrees

import scytale
from scytale import U2, U3, U4, U8, Bool, Secret, Tensor

PROGRAMS = []


def program(function):
    PROGRAMS.append(function if hasattr(function, "simulate") else scytale.compile(function))
    return function


class State(enum.Enum):
    IDLE = enum.auto()
    RUNNING = enum.auto()
    DONE = enum.auto()


@dataclass
class Node:
    feature: int = 0
    threshold: int = 0
    left: "Node | None" = None
    right: "Node | None" = None
    label: int = 0

    def predict(self, x):
        if self.left is None:
            return self.label
        return (self.left if x[self.feature] <= self.threshold else self.right).predict(x)


CUTS = [6, 70, 80, 90]
STEPS = {
    (State.IDLE, 1): State.RUNNING,
    (State.RUNNING, 2): State.DONE,
    (State.DONE, 0): State.IDLE,
}
TREE = Node(0, 4, Node(1, 5, Node(label=1), Node(label=2)), Node(label=3))
OPERATIONS = {0: operator.add, 1: operator.sub, 2: lambda a, b: a * b}


@program
def grade(score: Secret[U8], cuts: Secret[Tensor[[5], U3]]):
    letter = "FDCBA"[bisect.bisect(CUTS, score)]
    return ord(letter), bisect.bisect_left(list(cuts), score)


@program
def leaders(xs: Secret[Tensor[[5], U3]]):
    return heapq.nlargest(2, xs), heapq.nsmallest(2, range(5), key=lambda at: xs[at])


@program
def running_totals(xs: Secret[Tensor[[5], U3]], n: Secret[U3]):
    rising = sum(1 for _ in itertools.takewhile(lambda x: x > 1, xs))
    firsts = sum(itertools.islice(xs, 3)), sum(list(xs)[:n])
    return list(itertools.accumulate(xs, max)), rising, firsts, n in (x + 1 for x in xs)


@program
def busiest_window(xs: Secret[Tensor[[6], U3]]):
    recent, best = collections.deque(maxlen=3), 0
    for x in filter(None, xs):
        recent.append(int(x))
        best = max(best, sum(recent))
    return best


@program
def state_machine(events: Secret[Tensor[[12], U2]]):
    state, name = State.IDLE, "idle"
    for event in events:
        state = STEPS.get((state, event), state)
        match name, event:
            case "idle", 1:
                name = "running"
            case "running", 2:
                name = "done"
    return state is State.DONE, state.value, name == "done"


@program
def two_sum(xs: Secret[Tensor[[5], U3]], target: Secret[U3]):
    seen = {}
    for at, x in enumerate(xs):
        if target - x in seen:
            return seen[target - x], at
        seen[x] = at
    return -1, -1


@program
@scytale.compile(max_iter=2)
def decision_tree(x: Secret[Tensor[[2], U3]]):
    node = TREE
    while node.left is not None:
        node = node.left if x[node.feature] <= node.threshold else node.right
    return node.label, TREE.predict(x)


@program
def calculator(op: Secret[U2], a: Secret[U4], b: Secret[U4]):
    return OPERATIONS[op](a, b), (min if op else max)(a, b)


@program
def every_case_is_listed(op: Secret[U2], a: Secret[U4]):
    match op:
        case 0 | 3:
            return a
        case 1:
            return a + 1
        case 2:
            return a - 1


@program
def walk_on_a_board(moves: Secret[Tensor[[4], U2]]):
    board, row, column = [[0] * 3 for _ in range(3)], 1, 1
    for move in moves:
        down, right = [(0, 1), (1, 0), (0, -1), (-1, 0)][move]
        row, column = max(0, min(2, row + down)), max(0, min(2, column + right))
        line = board[row]
        line[column] += 1
    return board


@program
def group_by(keys: Secret[Tensor[[4], U2]], xs: Secret[Tensor[[4], U3]]):
    groups, totals = collections.defaultdict(list), {k: {"sum": 0} for k in range(4)}
    copies = [xs.copy(), xs.copy()]
    for key, x in zip(keys, xs, strict=True):
        groups[key].append(int(x))
        totals[key]["sum"] += int(x)
        copies[key & 1][key] = 0
    largest = max(groups.values(), key=len)
    return len(groups), sum(largest), [each["sum"] for each in totals.values()], copies


@program
def knapsack(weights: Secret[Tensor[[3], U2]]):
    @functools.cache
    def most(at, room):
        if at == len(weights):
            return 0
        without = most(at + 1, room)
        if weights[at] > room:
            return without
        return max(without, 1 + most(at + 1, room - int(weights[at])))

    return most(0, 4)


@program
def leaky_bucket(arrivals: Secret[Tensor[[15], Bool]], n: U4):
    level = 0
    for at in range(n):
        if arrivals[at]:
            level += 3
            if level > 10:
                level = 10
        elif level > 0:
            level -= 1
    return level


@pytest.mark.parametrize("function", PROGRAMS, ids=lambda function: function.__name__)
def test_agrees(function):
    assert None in assert_agrees(function)
