# MapReduce jobs, one in five with high-memory tasks, on trackers with 6 map and 2 reduce slots of 2 GiB. A 4 GiB task takes
# two slots, and trackers are reserved for it. The same hardware serves capacity as plain memory and vcores.
#
#   simulate compare examples/slots.yaml --vary scheduler=slots,capacity
version: 1
cluster:
  nodes:
    - {count: 40, memory: 16Gi, vcores: 8, map_slots: 6, reduce_slots: 2}
queues:
  - {name: prod, capacity: 70}
  - {name: adhoc, capacity: 30, max_capacity: 60}
scheduler:
  name: slots
  map: {memory: 2Gi, max_memory: 6Gi}
  reduce: {memory: 2Gi, max_memory: 4Gi}
workload:
  generate:
    - name: day
      span: 6h
      arrivals: 45s
      classes:
        - &job
          name: ordinary
          weight: 3
          kind: mapreduce
          queue: prod
          count: {dist: lognormal, mean: 60, stddev: 80, max: 600}
          duration: {dist: uniform, min: 30s, max: 3m}
          per_task: true
          memory: 1536
          vcores: 1
        - {<<: *job, name: small, weight: 1, queue: adhoc, memory: 1Gi}
        - {<<: *job, name: large, weight: 1, queue: adhoc, memory: 4Gi}
