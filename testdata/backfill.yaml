# A wide job waits for the whole cluster, and a narrow one could run in the meantime.
cluster:
  nodes: [{count: 2, vcores: 4}]
workload:
  jobs:
    - {id: long, stages: [{vcores: 4, duration: 10m, estimate: 10m}]}
    - {id: wide, submit: 1m, stages: [{count: 2, gang: true, vcores: 4, duration: 5m, estimate: 5m}]}
    - {id: narrow, submit: 2m, stages: [{vcores: 1, duration: 3m, estimate: 3m}]}
