version: 1
seed: 1
step: 1s
stall_limit: 24h
cluster:
  nodes:
    - {count: 2, memory: 8192, vcores: 4, racks: 2}
    - count: 1
      memory: 8192
      vcores: 4
      gpu: 2
      label: gpu
      outages:
        - {from: 20s, to: 30s}
  min_allocation: {memory: 1024, vcores: 1}
  profiles:
    default: {memory: 2048, vcores: 1}
  opportunistic_queue: 10
queues:
  - {name: prod, capacity: 50, reservable: true}
  - name: adhoc
    capacity: 50
    max_capacity: 100
    labels: [gpu]
scheduler:
  name: capacity
  calculator: dominant
  quirks: false
  min_user_percent: 100
  user_limit_factor: -1
  master_limit: 0.5
  max_assignments: -1
  max_off_switch: -1
  look_on: true
  node_delay: 40
  rack_delay: -1
  rack_reset: true
  patience: 10m
placer:
  name: heartbeat
planner:
  name: aligned
  favor: early
  smoothness: 10
  fallback: true
  refused: best-effort
preemption:
  name: fixpoint
  form: current
  interval: 3s
  wait: 3s
  budget: 1
  dead_zone: 0
  damping: 1
  observe_only: false
  conservative: false
  gross: false
  clear_held: false
  balance: false
  balance_wait: 5m
  within: false
  within_order: user
  within_threshold: 0.5
  within_limit: 0.2
  within_conservative: true
  action: kill
app_preemption:
  name: none
workload:
  swim: {scale: 1, block: 128, per_reduce: 1024, startup: 10s, map_rate: 2, reduce_rate: 2}
  alibaba: {memory: 393216, durations: net}
  google: {memory: 262144, vcores: 64, cut: clip, evicted: keep}
  sacct: {submit: submit, queue: partition}
  table: {time_unit: s, memory_unit: MiB}
  jobs:
    - id: crowd
      queue: adhoc
      user: ann
      stages:
        - {count: 8, duration: 3m}
    - id: train
      queue: adhoc
      stages:
        - {count: 2, gpu: 1, label: gpu, duration: 1m, gang: true}
    - id: nightly
      submit: 10s
      queue: prod
      master: {profile: default}
      stages:
        - name: map
          count: 2
          duration: [20s, 30s]
          estimate: 30s
        - name: reduce
          after: [map]
          count: 1
          duration: 10s
          estimate: 10s
      reservation: {deadline: 5m}
  estimates: given
