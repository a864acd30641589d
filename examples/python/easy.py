"""EASY backfilling: simulate run --trace FILE --external 'python3 examples/python/easy.py'

A request without an estimate counts as endless; --set workload.estimates=perfect gives every one its true duration.
"""

import math
from operator import attrgetter

from planstep import Cluster, Node, Request, Shape, run


class Shadow:
    """The first expected end at which a blocked request fits, and the room that the nodes have then."""

    def __init__(self, cluster: Cluster, head: Request) -> None:
        self.shape = head.shape
        self.time: float = cluster.now
        self.rooms = {node: node.free.copy() for node in head.shape.nodes if node.open}
        self.extra = cluster.fits(head.shape) - head.gang  # containers like the head's that are to spare
        for container in sorted(cluster.running(), key=attrgetter("expected_end")):
            if container.expected_end > self.time:
                if self.extra >= 0:
                    break
                self.time = container.expected_end
            self.give(container.request.shape, container.node, container.count)

    def give(self, shape: Shape, node: Node, count: int) -> None:
        """Add the room of some containers, or with a negative count take it."""
        room = self.rooms.get(node)
        if room is not None:
            before = None if shape is self.shape else self.shape.count_in(room)
            for kind, amount in shape.needs:
                room[kind] += count * amount
            self.extra += count if before is None else self.shape.count_in(room) - before

    def spare(self, cluster: Cluster, request: Request) -> list[tuple[Node, int]]:
        """Take room for a gang past the shadow time, if the head can do without it."""
        if request.shape is self.shape and request.gang > self.extra:
            return []
        spots = cluster.place(request, request.gang)
        for node, count in spots:
            self.give(request.shape, node, -count)
        if self.extra >= 0:
            return spots
        for node, count in spots:
            self.give(request.shape, node, count)
        return []


def backfill(cluster: Cluster, head: Request, others: list[Request]) -> None:
    shadow = Shadow(cluster, head)
    for request in others:
        while count := cluster.room(request):
            if cluster.now + request.estimate <= shadow.time and request.estimate < math.inf:
                cluster.grant(request, count)
            elif spots := shadow.spare(cluster, request):
                cluster.grant_on(request, spots)
            else:
                break


def schedule(cluster: Cluster) -> None:
    line = cluster.waiting()
    for place, request in enumerate(line):
        cluster.grant(request, cluster.room(request))
        if request.waiting:
            if others := cluster.fitting(line[place + 1 :]):
                backfill(cluster, request, others)
            return


if __name__ == "__main__":
    run(schedule)
