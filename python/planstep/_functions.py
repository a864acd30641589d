"""Python functions and objects as policies: their names in a scenario, and the answers to the simulator's calls."""

from __future__ import annotations

import contextlib
import copy
import math
import re
import sys
from typing import Any, TypeVar

from ._facts import Call, Facts, Picker, Waitlist
from ._process import Message, Process
from .client import Cluster

_Order = TypeVar("_Order")


def fixed(order: _Order) -> _Order:
    """Promise that an order gives each job one key for good, so that it need not be asked again in every pass."""
    order.fixed = True  # type: ignore[attr-defined]
    return order


def is_policy(value: object) -> bool:
    return callable(value) or hasattr(value, "schedule") or hasattr(value, "predict")


class Functions:
    """The policies that one process may call.

    A class gives each run a new object. Another object serves as it is or, with `copied`, each run gets a copy of it.
    What several policies share, as an object does with its methods, their copies share too.
    """

    def __init__(self, *, copied: bool = False) -> None:
        self._copied = copied
        self._given: dict[str, Any] = {}
        self._offered = 0
        self._in_run: dict[str, Any] = {}
        self._copies: dict[int, Any] = {}  # deepcopy's memo, for one run
        self._scheduler = ""
        self._cluster: Cluster | None = None

    def name(self, policy: Any) -> str:
        """Return what scenarios call a policy."""
        for name, known in self._given.items():
            if known is policy or callable(known) and type(known) is type(policy) and known == policy:
                return name
        stem = "python:" + re.sub(r"[^\w.-]", "", getattr(policy, "__name__", type(policy).__name__))
        name, taken = stem, {name.lower() for name in self._given}
        for number in range(2, len(taken) + 2):
            if name.lower() in taken:
                name = f"{stem}-{number}"
        self._given[name] = policy
        return name

    def offers(self) -> list[Message]:
        """Describe the policies that have been named since the last call."""
        new, self._offered = list(self._given.items())[self._offered :], len(self._given)
        return [{"name": name, **_describe(policy)} for name, policy in new]

    def converse(self, process: Process, paused: str = "") -> Cluster | Waitlist | Message:
        """Answer calls until a request has its answer, which is returned, or until the policy `paused` has to decide."""
        while True:
            message = process.receive()
            if "call" in message:
                call = Call(message, process)
                if message["call"] == paused:
                    return Waitlist(call)
                call.answer(self._evaluate(call))
            elif "time_ms" in message and self._cluster:
                self._cluster._apply(message)
                if self._scheduler == paused and "last" not in message:
                    return self._cluster
                process.write(self._cluster._decide(message))
            elif "protocol" in message:
                self._greet(message, process)
            elif "begin" in message:
                self._in_run, self._copies, self._cluster = {}, {}, None
            else:
                return message

    def _policy(self, name: str) -> Any:
        if name not in self._in_run:
            given = self._given[name]
            self._in_run[name] = given() if isinstance(given, type) else _copy(given, self._copies) if self._copied else given
        return self._in_run[name]

    def _greet(self, hello: Message, process: Process) -> None:
        def exchange(question: str) -> Message:
            process.write(question)
            answer = self.converse(process)  # the placer may be a function too
            assert isinstance(answer, dict)
            return answer

        self._scheduler, self._cluster = hello["function"], Cluster(hello, exchange)
        process.write(self._cluster._greeting(self._policy(self._scheduler)))

    def _evaluate(self, call: Call) -> list[float]:
        name, method = call.message["call"], call.message.get("method", "__call__")
        policy = self._policy(name)
        if method == "pick":
            return _numbers(name, [policy(Waitlist(call))])
        if method == "learn":
            if hasattr(policy, "learn"):
                policy.learn(Facts(call, 0), call.message["ran"])
            return []
        function = getattr(policy, method, policy)
        return _numbers(name, [function(Facts(call, index)) for index in range(call.message["count"])])


def _describe(policy: Any) -> Message:
    if isinstance(policy, Picker):
        return {"picks": True, "largest": policy._largest}
    return {"fixed": getattr(policy, "fixed", False) is True}


def _copy(policy: Any, memo: dict[int, Any]) -> Any:
    try:
        return copy.deepcopy(policy, memo)
    except TypeError as error:
        raise TypeError(f"each run needs its own copy of {policy!r}; pass a class or a function instead") from error


def _numbers(name: str, values: list[Any]) -> list[float]:
    """Return a function's results as JSON can carry them."""
    with contextlib.suppress(TypeError):
        if math.isfinite(sum(values)):
            return list(map(float, values))
    for value in values:
        if not hasattr(value, "__float__") or math.isnan(value):
            raise TypeError(f"{name} returned {value!r}; it must return one number")
    return [max(-sys.float_info.max, min(float(value), sys.float_info.max)) for value in values]
