# The scenario of docs/scenarios.md: two queues, profiles, preemption, and one job with a reservation.
version: 1
seed: 1
step: 1s
cluster:
  nodes:
    - {count: 40, racks: 4, memory: 64Gi, vcores: 16}
    - {count: 4, memory: 256Gi, vcores: 32, gpu: 8, label: gpu}
  min_allocation: {memory: 1Gi, vcores: 1}
  profiles:
    default: {memory: 2Gi, vcores: 1}
    large: {memory: 8Gi, vcores: 4}
queues:
  - {name: prod, capacity: 70, reservable: true}
  - {name: adhoc, capacity: 30, max_capacity: 80}
scheduler: capacity                              # a name, or
planner: {name: aligned, smoothness: 10}         # a name with options
preemption: {name: fixpoint, action: kill}
workload:                                        # also trace: and generate:
  estimates: perfect                             # the planner is told the true durations
  jobs:
    - id: nightly
      submit: 10m
      queue: prod
      master: {profile: default}
      stages:
        - {name: map, count: 200, profile: default, memory: 3Gi, duration: 90s}
        - {name: train, after: [map], count: 8, gang: true, profile: large, duration: 5m}
      reservation: {deadline: 2h}
