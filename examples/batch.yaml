# A week of rigid jobs on 128 processors, whose users overestimate their run times. batch.swf holds the same jobs:
#   simulate trace generate examples/batch.yaml --out examples/batch.swf --force
cluster:
  nodes: {vcores: 128}
scheduler: easy
workload:
  generate:
    span: 7d
    arrivals: {every: 15m, kind: daily, amplitude: 0.6}
    round: 1s
    users: {count: 30, skew: 1}
    classes:
      kind: gang
      vcores: 1
      count: {dist: lognormal, mean: 16, stddev: 30, max: 128}
      duration: {dist: lognormal, mean: 80m, stddev: 3h, max: 24h}
      estimate_factor: {dist: uniform, min: 1, max: 4}
