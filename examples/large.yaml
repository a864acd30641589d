# About 100 million containers on 50,000 nodes, in 1,000 queues with equal shares. The jobs are drawn as the run needs them.
cluster:
  nodes: {count: 50000, racks: 1000, memory: 16Gi, vcores: 8}
scheduler: capacity
workload:
  generate:
    jobs: 250000
    arrivals: 120ms
    round: 1s
    users: 5000
    queues: 1000
    classes:
      kind: mapreduce
      memory: 2Gi
      vcores: 1
      master: {memory: 2Gi, vcores: 1}
      count: {dist: lognormal, mean: 365, stddev: 1200, max: 50000}
      duration: {dist: lognormal, mean: 75s, stddev: 40s}
