# Ad hoc work borrows the idle cluster, and production wins its 70% back by preemption.
#   simulate compare examples/capacity.yaml --vary preemption=none,fixpoint
cluster:
  nodes:
    - {count: 10, memory: 32Gi, vcores: 16}
  min_allocation: {memory: 1Gi, vcores: 1}
  profiles:
    default: {memory: 2Gi, vcores: 1}
queues:
  - name: prod
    capacity: 70
    queues:
      - {name: etl, capacity: 2w}
      - {name: reports, capacity: 1w, max_running: 1}
  - {name: adhoc, capacity: 30, min_user_percent: 50, job_order: fair}
scheduler: capacity
preemption: fixpoint
workload:
  jobs:
    - {id: explore, queue: adhoc, user: analyst, master: {}, stages: [{count: 300, duration: 20m}]}
    - {id: sample, submit: 2m, queue: adhoc, user: intern, master: {}, stages: [{count: 40, duration: 2m}]}
    - id: nightly
      submit: 5m
      queue: etl
      master: {}
      stages:
        - {name: map, count: 140, duration: 3m}
        - {name: reduce, after: [map], count: 10, memory: 8Gi, duration: 4m}
    - {id: sales, submit: 6m, queue: reports, master: {}, stages: [{count: 30, duration: 2m}]}
    - {id: stock, submit: 6m, queue: reports, master: {}, stages: [{count: 30, duration: 2m}]}
