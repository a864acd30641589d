# The reduces start early and fill the cluster. Then a node fails with the last maps on it, and they find no room again. Without
# preemption inside the application the job is deadlocked.
#
#   simulate compare examples/app-preemption.yaml --vary app_preemption=none,tez
version: 1
cluster:
  nodes:
    - {memory: 8Gi, vcores: 4, leave: 90s}
    - {count: 3, memory: 8Gi, vcores: 4}
app_preemption: tez
workload:
  jobs:
    - id: sort
      stages:
        - {name: map, count: 20, memory: 2Gi, vcores: 1, duration: 60s}
        - {name: reduce, after: [map], slow_start: 0.5, count: 16, memory: 2Gi, vcores: 1, duration: 2m}
