# Six hours of a shared Hadoop cluster: ad hoc queries in bursts, pipelines, an hourly report with a deadline, and a
# service. generated.jsonl holds the same jobs:
#   simulate trace generate examples/generated.yaml --out examples/generated.jsonl --force
cluster:
  nodes: {count: 20, racks: 2, memory: 64Gi, vcores: 16}
  profiles:
    default: {memory: 2Gi, vcores: 1}
    large: {memory: 8Gi, vcores: 2}
workload:
  generate:
    - name: query
      span: 6h
      arrivals: {every: 2m, kind: bursty, burst: 4, gap: 10s}
      round: 1s
      users: {count: 12, skew: 1}
      classes:
        kind: mapreduce
        queue: adhoc
        master: {profile: default}
        count: {dist: pareto, mean: 120, shape: 1.3, max: 2000}
        duration: {dist: lognormal, mean: 90s, stddev: 60s}
    - name: pipeline
      span: 6h
      arrivals: 15m
      round: 1s
      classes:
        kind: dag
        queue: prod
        user: etl
        master: {profile: default}
        profile: large
        stages: {dist: uniform, min: 3, max: 6}
        count: {dist: lognormal, mean: 30, stddev: 20}
        duration: {dist: exponential, mean: 4m}
    - name: report
      span: 6h
      arrivals: {every: 1h, kind: periodic}
      classes: {kind: mapreduce, queue: prod, user: reports, master: {profile: default}, count: 200, duration: 5m, slack: 2}
    - name: cache
      jobs: 1
      span: 6h
      arrivals: {every: 1h, kind: periodic}
      classes: {kind: service, queue: prod, user: ops, count: 10, profile: large}
