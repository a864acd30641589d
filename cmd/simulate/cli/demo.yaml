# The scenario of `simulate demo`. Edit a copy, and run it with
#
#   simulate compare scenario.yaml --seeds 5
#
# Six hours on a busy cluster. Small pipelines have tight deadlines, and share a queue with large rebuilds that have loose
# ones. Analytics tasks need six times the memory of any other. Ad hoc queries come in bursts, and take whatever is idle.
version: 1
cluster:
  nodes:
    - {count: 16, racks: 2, memory: 48Gi, vcores: 16}
  profiles:
    default: {memory: 2Gi, vcores: 1}
    high-memory: {memory: 12Gi, vcores: 1}
queues:
  - {name: pipelines, capacity: 50}
  - {name: analytics, capacity: 25}
  - {name: adhoc, capacity: 25}
workload:
  estimates: perfect
  generate:
    - name: pipeline
      span: 6h
      arrivals: 8m
      classes:
        - kind: mapreduce
          queue: pipelines
          count: {dist: uniform, min: 10, max: 50}
          duration: {dist: uniform, min: 3m, max: 6m}
          slack: {dist: uniform, min: 1.5, max: 2.5}
    - name: rebuild
      span: 5h
      arrivals: {every: 80m, kind: periodic}
      classes:
        - kind: mapreduce
          queue: pipelines
          count: {dist: uniform, min: 700, max: 900}
          duration: {dist: uniform, min: 5m, max: 6m}
          slack: 10
    - name: analytics
      span: 6h
      arrivals: 12m
      classes:
        - queue: analytics
          profile: high-memory
          count: {dist: uniform, min: 4, max: 20}
          duration: {dist: uniform, min: 8m, max: 24m}
          per_task: true
    - name: query
      span: 6h
      arrivals: {every: 210s, kind: bursty, burst: 3, gap: 30s}
      classes:
        - queue: adhoc
          count: {dist: exponential, mean: 35}
          duration: {dist: exponential, mean: 8m, max: 30m}
          per_task: true
variants:
  # Hadoop 1: each node has fixed map and reduce slots, and a high-memory task takes several. Few slots are for reduces,
  # since few tasks are.
  slots:
    scheduler: {name: slots, reduce_percent: 12}
  # YARN: containers of any size, and a queue below its guarantee wins room back by preemption.
  capacity + fixpoint:
    scheduler: capacity
    preemption: fixpoint
  # The same, and each pipeline books its room ahead, up to its deadline.
  aligned reservations:
    scheduler: capacity
    preemption: fixpoint
    planner: aligned
    queues.pipelines.reservable: true
    workload.generate.0.classes.0.reserve: true
    workload.generate.1.classes.0.reserve: true
