# Long batch tasks borrow the whole cluster, and every few minutes an interactive job wants its share back. Under kill the batch
# tasks lose their work each time; checkpoint and suspend keep it.
#
#   simulate compare examples/preemption-actions.yaml --vary preemption.action=kill,checkpoint,suspend
version: 1
cluster:
  nodes:
    - {count: 10, memory: 64Gi, vcores: 16}
queues:
  - {name: interactive, capacity: 60}
  - {name: batch, capacity: 40}
scheduler: capacity
preemption:
  name: fixpoint
  action: suspend
  checkpoint_cost: 30s
  suspend_step: 2
  swap_rate: 500
workload:
  jobs:
    - id: batch
      queue: batch
      stages:
        - {count: 200, memory: 16Gi, vcores: 4, duration: 20m}
  generate:
    - name: query
      span: 2h
      arrivals: 5m
      classes:
        - {queue: interactive, count: 80, memory: 4Gi, vcores: 1, duration: 2m}
