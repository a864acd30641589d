version: 1
step: 1s
cluster:
  nodes:
    - {count: 2, racks: 2, memory: 8Gi, vcores: 4}
    - {memory: 8Gi, vcores: 4, gpu: 2, label: gpu, outages: [{from: 20s, to: 30s}]}
  min_allocation: {memory: 1Gi, vcores: 1}
  profiles:
    default: {memory: 2Gi, vcores: 1}
queues:
  - {name: prod, capacity: 50, reservable: true}
  - {name: adhoc, capacity: 50, max_capacity: 100, labels: [gpu]}
scheduler: capacity
planner: {name: aligned, smoothness: 10}
preemption: {name: fixpoint, action: kill, wait: 3s}
workload:
  jobs:
    - {id: crowd, queue: adhoc, user: ann, stages: [{count: 8, duration: 3m}]}
    - {id: train, queue: adhoc, stages: [{count: 2, gang: true, gpu: 1, label: gpu, duration: 1m}]}
    - id: nightly
      submit: 10s
      queue: prod
      master: {profile: default}
      stages:
        - {name: map, count: 2, duration: [20s, 30s], estimate: 30s}
        - {name: reduce, after: [map], duration: 10s, estimate: 10s}
      reservation: {deadline: 5m}
