# One ML program in each of the three modes for task memory, ten minutes apart. The optimizer picks a driver that holds the loop's
# step, and for `prepare` the least heap that allows the fast plan. jobs.arrow has the heaps and the estimates.
#
#   simulate run examples/ml-program.yaml
version: 1
cluster:
  nodes:
    - {count: 4, memory: 16Gi, vcores: 8}
  min_allocation: {memory: 1Gi}
workload:
  jobs:
    - id: optimized
      program:
        optimize: true
        blocks: &blocks
          - {name: prepare, memory: 20000, work: 1920s, tasks: 64, task_memory: 1500}
          - iterations: 10
            blocks:
              - {name: step, memory: 3000, work: 8s, tasks: 16, task_memory: 200}
          - {name: report, memory: 100, work: 2s}
    - {id: one-value, submit: 10m, program: {task_heap: 4096, blocks: *blocks}}
    - {id: disabled, submit: 20m, program: {blocks: *blocks}}
