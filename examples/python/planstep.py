"""A scheduler's view of a Planstep run. This file needs Python 3.10 and its standard library alone: for the scheduler
`external`, copy it beside your policy. The package `planstep` has it as `planstep.client`.

A policy is a function that is called with a `Cluster` in each step in which something changed:

    def schedule(cluster: Cluster) -> None:
        for request in cluster.waiting():
            cluster.grant(request, cluster.room(request))

    run(schedule)

An object with such a method `schedule` serves too. Its method `finish`, if it has one, is called after the run.
Times are in milliseconds. Amounts are lists of integers in thousandths of a unit, in the order of `Cluster.resources`.
Under `run`, what you print goes to standard error.
"""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

PROTOCOL = 1

_Message = dict[str, Any]
_Policy = TypeVar("_Policy")


def _amounts(values: list[float]) -> list[int]:
    return [round(value * 1000) for value in values]


@dataclass(eq=False, slots=True)
class Node:
    number: int
    name: str
    rack: str
    label: str
    capacity: list[int]
    free: list[int]
    open: bool = False
    speed: float = 1.0


def _node(n: dict[str, Any]) -> Node:
    capacity = _amounts(n["capacity"])
    return Node(n["node"], n["name"], n["rack"], n["label"], capacity, list(capacity), speed=n.get("speed", 1.0))


@dataclass(eq=False, slots=True)
class Job:
    number: int  # in order of submission
    id: str
    user: str
    queue: str
    submit: int
    priority: int
    deadline: int | None
    requests: list[Request] = field(default_factory=list)
    after: list[str] = field(default_factory=list)  # the ids of the jobs that it waited for


@dataclass(eq=False, slots=True)
class Shape:
    """The size of a container, and the nodes that it may use. Requests that agree in both share one."""

    size: list[int]
    nodes: list[Node]
    needs: list[tuple[int, int]]  # the type and the amount of each part of the size that is not 0
    on_devices: bool = False  # it needs GPUs that others may share, so fewer may fit than the nodes' totals suggest

    def count_in(self, room: list[int]) -> int:
        """Return how many such containers fit in some room."""
        count = sys.maxsize
        for kind, amount in self.needs:
            fit = room[kind] // amount
            if fit < count:
                count = fit
        return count


@dataclass(eq=False, slots=True)
class Request:
    """A stage, or with stage -1 a master: containers of one shape."""

    number: int
    job: Job
    stage: int
    shape: Shape
    estimate: float  # to plan with: the estimator's prediction, by default the user's limit; math.inf if it has none
    waiting: int = 0
    gang: int = 1  # a grant is a multiple of this
    places: list[list[Node]] = field(default_factory=list)  # for each task the nodes that it prefers, if it has its own
    fewest: tuple[int, ...] = ()  # the nodes and the racks that a gang needs, if the run slows down spread gangs
    prefers: bool = False  # some nodes or racks
    limit: int | None = None  # the user's, if an estimator has put another estimate in its place


@dataclass(eq=False, slots=True)
class Container:
    """One or more like containers on a node. Its number is known from the step after its grant."""

    number: int | None
    request: Request
    node: Node
    count: int
    start: int
    expected_end: float
    tasks: list[int] = field(default_factory=list)  # if its request has places; known with its number
    end: int | None = None
    outcome: str = ""  # once it has ended: finished, preempted, lost, failed, killed or unfinished


class _Fits(dict[Shape, int]):
    """A cache of how many containers of each shape fit. Any change of the free room invalidates it."""

    def __missing__(self, shape: Shape) -> int:
        count = 0
        for node in shape.nodes:
            if node.open:
                count += shape.count_in(node.free)
        self[shape] = count
        return count


class Cluster:
    """The state of the run, and the decisions of the step in hand."""

    def __init__(self, hello: _Message, exchange: Callable[[str], _Message]) -> None:
        self.now = 0
        self.step: int = hello["step_ms"]
        self.seed: int = hello["seed"]
        self.resources: list[str] = hello["resources"]
        self.options: dict[str, str] = hello["options"]
        self.execution: dict[str, float] = hello.get("execution", {})
        self.nodes = [_node(n) for n in hello["nodes"]]
        self.jobs: dict[int, Job] = {}
        self.ended: list[Container] = []  # since the policy was last called, in order
        self.left: list[Job] = []  # likewise
        self.figures: dict[str, float] = {}  # for the summary, where their names get the prefix "policy."
        self._exchange = exchange
        self._devices = [self.resources.index(name) for name in hello.get("devices", ())]
        self._has_placer = hello.get("placer", False)
        self._preempted: dict[int, Container] = {}  # by the policy, until their ends are told
        self._requests: dict[int, Request] = {}
        self._waiting: dict[int, Request] = {}
        self._containers: dict[int, Container] = {}
        self._granted: list[Container] = []
        self._shapes: dict[tuple[Any, ...], Shape] = {}
        self._fits = _Fits()
        self._waiting_sorted = True
        self._grants: list[str] = []  # as JSON, since they are most of what is sent
        self._reply: _Message = {}  # the other decisions

    def waiting(self) -> list[Request]:
        """Return the requests with containers waiting, by submission and then in each job's own order."""
        if not self._waiting_sorted:
            self._waiting, self._waiting_sorted = dict(sorted(self._waiting.items())), True
        return list(self._waiting.values())

    def running(self) -> list[Container]:
        """Return the containers that have an allocation, with those granted in this step."""
        return [*self._containers.values(), *self._granted]

    def fits(self, shape: Shape) -> int:
        """Return how many containers of a shape fit the free room, counting a node's devices together."""
        return self._fits[shape]

    def room(self, request: Request) -> int:
        """Return how many of a request's waiting containers fit now, in whole gangs."""
        count = self._fits[request.shape]
        if request.shape.on_devices and request.waiting and count >= request.gang:
            self._reply["room"] = request.number
            count = self._exchange(self._answer())["room"]
        return request.waiting if count >= request.waiting else count - count % request.gang

    def fitting(self, requests: list[Request]) -> list[Request]:
        """Return the requests whose next gang fits now, each by itself."""
        fits = self._fits
        return [r for r in requests if r.gang <= fits[r.shape] and (not r.shape.on_devices or self.room(r))]

    def place(self, request: Request, count: int) -> list[tuple[Node, int]]:
        """Return where some containers would go, as nodes and counts: to their preferred places, then where the placer says."""
        asks = self._has_placer or request.prefers or request.shape.on_devices
        spots = self._ask_placer(request, count) if asks else self._first_fit(request, count)
        if not spots:
            raise ValueError(f"job {request.job.id}: no room for {count} containers")
        return spots

    def grant(self, request: Request, count: int) -> None:
        """Start some containers, which may be none, where `place` puts them."""
        if count > 0:
            self.grant_on(request, self.place(request, count))

    def grant_on(self, request: Request, spots: list[tuple[Node, int]]) -> None:
        """Start containers on the given nodes."""
        nodes = []
        for node, count in spots:
            container = Container(None, request, node, count, self.now, self.now + request.estimate)
            self._granted.append(container)
            self._take(container, 1)
            request.waiting -= count
            nodes.append(f"[{node.number},{count}]")
        if request.waiting <= 0:
            self._waiting.pop(request.number, None)
        self._grants.append(f'{{"request":{request.number},"nodes":[{",".join(nodes)}]}}')

    def preempt(self, container: Container) -> None:
        """Take back a container of an earlier step. Its allocation is free at once; its tasks wait again from the next step.

        Taking a master restarts its job, which then has nothing waiting until the next step. The containers that are killed
        with a master or with a member of their gang show as running until then.
        """
        if container.number is None:
            raise ValueError("a container cannot be preempted in the step of its grant")
        self._preempted[container.number] = self._containers.pop(container.number)
        self._take(container, -1)
        if container.request.stage < 0:
            self._withdraw(container.request.job)
        self._reply.setdefault("preempt", []).append(container.number)

    def reject(self, job: Job, reason: str) -> None:
        """End a job that has not started."""
        self._withdraw(job)
        self._reply.setdefault("reject", []).append({"job": job.number, "reason": reason})

    def wake_at(self, time: float) -> None:
        """Ask for a step at a time, if none comes earlier."""
        if time < self._reply.get("wake_ms", math.inf):
            self._reply["wake_ms"] = math.ceil(time)

    def _first_fit(self, request: Request, count: int) -> list[tuple[Node, int]]:
        """Do as the default placer does, which spares a question."""
        spots = []
        for node in request.shape.nodes:
            fit = request.shape.count_in(node.free) if node.open else 0
            if fit >= count:
                spots.append((node, count))
                return spots
            if fit > 0:
                spots.append((node, fit))
                count -= fit
        return []

    def _ask_placer(self, request: Request, count: int) -> list[tuple[Node, int]]:
        """Send the decisions so far with the question, since the placer has to see them."""
        self._reply["place"] = {"request": request.number, "count": int(count)}
        return [(self.nodes[node], fit) for node, fit in self._exchange(self._answer())["placed"]]

    def _answer(self) -> str:
        """Return the decisions that have not been sent."""
        fields = f'"grant":[{",".join(self._grants)}]' if self._grants else ""
        self._grants.clear()
        if self._reply:
            fields = ",".join(filter(None, [fields, json.dumps(self._reply)[1:-1]]))
            self._reply = {}
        return f"{{{fields}}}"

    def _withdraw(self, job: Job) -> None:
        for request in job.requests:
            request.waiting = 0
            self._waiting.pop(request.number, None)

    def _take(self, container: Container, sign: int) -> None:
        free, count = container.node.free, sign * container.count
        for kind, amount in container.request.shape.needs:
            free[kind] -= count * amount
        self._fits.clear()

    def _shape(self, state: dict[str, Any]) -> Shape:
        label, allowed = state.get("label", ""), state.get("allowed", ())
        key = (label, *state["size"], *allowed)
        shape = self._shapes.get(key)
        if shape is None:
            size = _amounts(state["size"])
            nodes = [self.nodes[number] for number in allowed]
            nodes = nodes or [node for node in self.nodes if label == "*" or node.label in label.split("|")]
            needs = [(kind, amount) for kind, amount in enumerate(size) if amount]
            shape = self._shapes[key] = Shape(size, nodes, needs, any(size[kind] for kind in self._devices))
        return shape

    def _ask(self, state: dict[str, Any]) -> None:
        number = state["request"]
        request = self._requests.get(number)
        if request is None:
            job = self.jobs[state["job"]]
            request = Request(number, job, state["stage"], self._shape(state), state.get("estimate_ms", math.inf))
            request.limit = state.get("limit_ms")
            if "prefers" in state:
                request.prefers = True
                request.places = [[self.nodes[node] for node in nodes] for nodes in state.get("places", ())]
            if "fewest" in state:
                request.fewest = tuple(state["fewest"])
            self._requests[number] = request
            job.requests.append(request)
        request.waiting, request.gang = state["waiting"], state["gang"]
        if request.waiting:
            if self._waiting and number < next(reversed(self._waiting)):
                self._waiting_sorted = False
            self._waiting[number] = request
        else:
            self._waiting.pop(number, None)

    def _confirm(self, started: list[dict[str, Any]]) -> None:
        """Replace our grants by the engine's account of them, which has numbers and may split them."""
        if len(started) == len(self._granted):
            for i, s in enumerate(started):
                container = self._containers[s["container"]] = self._granted[i]
                container.number = s["container"]
                if "tasks" in s:
                    container.tasks = s["tasks"]
        else:
            for container in self._granted:
                self._take(container, -1)
            for s in started:
                request, node, start = self._requests[s["request"]], self.nodes[s["node"]], s["start_ms"]
                container = Container(s["container"], request, node, s["count"], start, start + request.estimate)
                container.tasks = s.get("tasks", [])
                self._containers[s["container"]] = container
                self._take(container, 1)
        self._granted.clear()

    def _end(self, end: _Message) -> Container:
        number = end["container"]
        container = self._containers.pop(number, None)
        if container is None:
            container = self._preempted.pop(number)
        else:
            self._take(container, -1)
        container.end, container.outcome = end["end_ms"], end["outcome"]
        if "count" in end:  # the others run on under a new number
            container.count = end["count"]
        return container

    def _apply(self, changes: _Message) -> None:
        if "nodes" in changes:
            for state in changes["nodes"]:
                self.nodes[state["node"]].open = state["open"]
            self._fits.clear()
        for j in changes.get("jobs", ()):
            priority, deadline, after = j.get("priority", 0), j.get("deadline_ms"), j.get("after", [])
            self.jobs[j["job"]] = Job(j["job"], j["id"], j["user"], j["queue"], j["submit_ms"], priority, deadline, [], after)
        if "started" in changes:
            self._confirm(changes["started"])
        self.ended = []
        for end in changes.get("ended", ()):
            self.ended.append(self._end(end))
        for state in changes.get("requests", ()):
            self._ask(state)
        self.left = []
        for number in changes.get("left", ()):
            job = self.jobs.pop(number)
            self.left.append(job)
            for request in job.requests:
                del self._requests[request.number]
        self.now = changes["time_ms"]

    def _greeting(self, policy: Any) -> str:
        self._schedule, self._finish = getattr(policy, "schedule", policy), getattr(policy, "finish", None)
        only_with_room = hasattr(policy, "_only_with_room") or hasattr(self._schedule, "_only_with_room")
        return json.dumps({"protocol": PROTOCOL, "last": True, "only_with_room": only_with_room})

    def _decide(self, changes: _Message) -> str:
        """Return the policy's answer to changes that have been applied."""
        if "last" not in changes:
            self._schedule(self)
            return self._answer()
        if self._finish:
            self._finish(self)
        return json.dumps({"figures": {name: float(x) if math.isfinite(x) else None for name, x in self.figures.items()}})


def only_with_room(policy: _Policy) -> _Policy:
    """Spare a policy the steps in which no waiting request fits, unless it has asked for one. Changes are told late."""
    policy._only_with_room = True  # type: ignore[attr-defined]
    return policy


def run(schedule: Any) -> None:
    """Serve Planstep on standard input and output until the run ends."""
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    read, decode = sys.stdin.buffer.readline, json.JSONDecoder().raw_decode

    def exchange(answer: str) -> _Message:
        answers.write(f"{answer}\n".encode())
        answers.flush()
        line = read()
        return decode(line.decode())[0] if line else {}

    hello = json.loads(read())
    if hello["protocol"] != PROTOCOL:
        sys.exit(f"this client speaks protocol {PROTOCOL}, and Planstep {hello['protocol']}; take its planstep.py")
    policy, cluster = schedule() if isinstance(schedule, type) else schedule, Cluster(hello, exchange)
    changes = exchange(cluster._greeting(policy))
    while changes:
        cluster._apply(changes)
        changes = exchange(cluster._decide(changes))
