"""EASY backfilling: simulate run --trace FILE --external 'python3 examples/python/easy.py'

A request without an estimate counts as endless; --set workload.estimates=perfect gives every one its true duration.
"""

import math

from planstep import Cluster, Node, Request, run


def expected_end(request: Request, start: int) -> float:
    return math.inf if request.estimate is None else start + request.estimate


class Shadow:
    """The first expected end at which a blocked request fits, and the room that the nodes have then."""

    def __init__(self, cluster: Cluster, head: Request) -> None:
        self.head = head
        self.time: float = cluster.now
        self.rooms = {node: node.free.copy() for node in head.nodes if node.open}
        self.extra = sum(map(head.count_in, self.rooms.values())) - head.gang
        for container in sorted(cluster.running(), key=lambda c: expected_end(c.request, c.start)):
            end = expected_end(container.request, container.start)
            if self.extra >= 0 and end > self.time:
                break
            self.time = max(self.time, end)
            self.give(container.request, container.node, container.count)

    def give(self, request: Request, node: Node, count: int) -> None:
        """Add the room of some containers, or with a negative count take it."""
        room = self.rooms.get(node)
        if room is not None:
            before = self.head.count_in(room)
            for kind, amount in request.needs:
                room[kind] += count * amount
            self.extra += self.head.count_in(room) - before

    def spare(self, request: Request, spots: list[tuple[Node, int]]) -> bool:
        """Take room past the shadow time, if the head can do without it."""
        for node, count in spots:
            self.give(request, node, -count)
        if self.extra >= 0:
            return True
        for node, count in spots:
            self.give(request, node, count)
        return False


def backfill(cluster: Cluster, head: Request, others: list[Request]) -> None:
    shadow = None
    for request in others:
        while count := cluster.room(request):
            shadow = shadow or Shadow(cluster, head)
            if request.estimate is not None and cluster.now + request.estimate <= shadow.time:
                cluster.grant(request, count)
            elif shadow.spare(request, spots := cluster.place(request, request.gang)):
                cluster.grant_on(request, spots)
            else:
                break


def schedule(cluster: Cluster) -> None:
    line = cluster.waiting()
    for place, request in enumerate(line):
        cluster.grant(request, cluster.room(request))
        if request.waiting:
            backfill(cluster, request, line[place + 1 :])
            return


if __name__ == "__main__":
    run(schedule)
