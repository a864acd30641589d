# Pipelines and training jobs reserve room up to their deadlines, and ask for more than the cluster has. Best-effort jobs
# take what is idle, and lose it again when the plan needs it.
#
#   simulate compare examples/reservations.yaml --vary planner=aligned,greedy,sliding --seeds 5
version: 1
cluster:
  nodes:
    - {count: 20, memory: 64Gi, vcores: 16}
  profiles:
    default: {memory: 4Gi, vcores: 1}
queues:
  - {name: shared, capacity: 100, reservable: true}
scheduler: capacity
preemption: fixpoint
planner: {name: aligned, refused: reject}
workload:
  estimates: perfect
  generate:
    - name: due
      span: 12h
      arrivals: 2m
      classes:
        - name: pipeline
          weight: 3
          kind: mapreduce
          queue: shared
          master: {profile: default}
          count: {dist: lognormal, mean: 100, stddev: 100, max: 600}
          duration: {dist: uniform, min: 2m, max: 10m}
          slack: {dist: uniform, min: 3, max: 10}
          reserve: true
        - name: training
          kind: gang
          queue: shared
          master: {profile: default}
          count: {dist: uniform, min: 8, max: 64}
          duration: {dist: uniform, min: 10m, max: 40m}
          slack: {dist: uniform, min: 2, max: 6}
          reserve: true
    - name: adhoc
      span: 12h
      arrivals: 2m
      classes:
        - queue: shared
          master: {profile: default}
          count: {dist: exponential, mean: 20}
          duration: {dist: exponential, mean: 2m}
