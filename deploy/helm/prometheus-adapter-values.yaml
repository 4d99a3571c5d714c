# Values for the prometheus-adapter chart. They give the autoscaler its metric: each pod's mean wait
# for an engine, which is 0 when it is idle.
rules:
  custom:
    - seriesQuery: fk20_serving{namespace!="",pod!=""}
      resources:
        overrides: { namespace: { resource: namespace }, pod: { resource: pod } }
      name: { matches: ".*", as: fk20_mean_queue_seconds }
      metricsQuery: >
        sum by (<<.GroupBy>>) (rate(fk20_queue_seconds_sum{<<.LabelMatchers>>}[2m]))
        / (sum by (<<.GroupBy>>) (rate(fk20_queue_seconds_count{<<.LabelMatchers>>}[2m])) > 0)
        or sum by (<<.GroupBy>>) (0 * fk20_serving{<<.LabelMatchers>>})
