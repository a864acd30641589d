# Four jobs on two small nodes, few enough to follow by hand. docs/getting-started.md does so.
#   simulate run examples/tiny.yaml
cluster:
  nodes:
    - {count: 2, memory: 8Gi, vcores: 2}
scheduler: easy
step: 10s
workload:
  jobs:
    - {id: a, submit: 0s, stages: [{count: 3, gang: 3, memory: 1Gi, vcores: 1, duration: 60s, estimate: 60s}]}
    - {id: b, submit: 10s, stages: [{count: 4, gang: 4, memory: 1Gi, vcores: 1, duration: 30s, estimate: 40s}]}
    - {id: c, submit: 20s, stages: [{count: 1, memory: 1Gi, vcores: 1, duration: 40s, estimate: 50s}]}
    - {id: d, submit: 25s, stages: [{count: 1, memory: 1Gi, vcores: 1, duration: 20s, estimate: 30s}]}
