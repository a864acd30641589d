# Long pipelines, and short queries that come in bursts. One queues section serves both of YARN's schedulers: capacity serves the
# jobs of a queue in order of arrival, and fair gives each an equal part.
#
#   simulate compare examples/fair.yaml --vary scheduler=capacity,fair --seeds 5
#   simulate compare examples/fair.yaml --vary preemption=none,fair-timeout --seeds 5
version: 1
cluster:
  nodes:
    - {count: 20, memory: 64Gi, vcores: 16}
  profiles:
    default: {memory: 2Gi, vcores: 1}
    large: {memory: 8Gi, vcores: 2}
queues:
  - {name: prod, capacity: 60}
  - {name: adhoc, capacity: 40, max_capacity: 80}
scheduler: fair
workload:
  generate:
    - name: pipeline
      span: 6h
      arrivals: 15m
      classes:
        kind: mapreduce
        queue: prod
        master: {profile: default}
        profile: large
        count: {dist: lognormal, mean: 120, stddev: 60}
        duration: {dist: uniform, min: 5m, max: 12m}
    - name: query
      span: 6h
      arrivals: {every: 1m, kind: bursty, burst: 4, gap: 10s}
      classes:
        kind: mapreduce
        queue: adhoc
        master: {profile: default}
        count: {dist: pareto, mean: 80, shape: 1.3, max: 2000}
        duration: {dist: lognormal, mean: 60s, stddev: 30s}
