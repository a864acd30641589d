# An M/M/4 queue at a load of 0.75. By Erlang's C formula a job waits 30.57 s on average.
step: 1ms
cluster:
  nodes: {vcores: 4}
workload:
  generate:
    jobs: 100000
    arrivals: 20s
    classes: {vcores: 1, duration: {dist: exponential, mean: 60s}}
