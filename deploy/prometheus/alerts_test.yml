# promtool test rules alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a healthy service raises nothing
    interval: 1m
    input_series:
      - { series: fk20_serving, values: 1x30 }
      - { series: 'up{job="fk20d"}', values: 1x30 }
      - { series: 'fk20_self_checks_total{result="failed"}', values: 0x30 }
      - { series: 'fk20_self_checks_total{result="passed"}', values: 0+5x30 }
      - { series: 'fk20_calls_total{code="OK"}', values: 0+100x30 }
      - { series: 'fk20_calls_total{code="INVALID_ARGUMENT"}', values: 0+50x30 }
      - { series: 'fk20_queue_seconds_bucket{priority="bulk",le="1"}', values: 0x30 }
      - { series: 'fk20_queue_seconds_bucket{priority="bulk",le="+Inf"}', values: 0+9x30 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 30m, exp_samples: [] }

  - name: a service with every fault raises every alert
    interval: 1m
    input_series:
      - { series: fk20_serving, values: 0x30 }
      - { series: 'fk20_self_checks_total{result="failed"}', values: 1x30 }
      - { series: 'fk20_self_checks_total{result="passed"}', values: 0+5x9 0+5x9 0+5x10 }
      - { series: 'fk20_calls_total{code="UNAVAILABLE"}', values: 0+10x30 }
      - { series: 'fk20_calls_total{code="RESOURCE_EXHAUSTED"}', values: 0+10x30 }
      - { series: 'fk20_queue_seconds_bucket{priority="urgent",le="1"}', values: 0x30 }
      - { series: 'fk20_queue_seconds_bucket{priority="urgent",le="+Inf"}', values: 0+9x30 }
      - { series: 'fk20_access_stale{files="tokens"}', values: 1x30 }
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: [{ labels: "{}", value: 8 }]

  - name: a replica that has left discovery is down
    interval: 1m
    input_series:
      - { series: 'up{job="fk20d",instance="a"}', values: 1x30 }
      - { series: 'up{job="fk20d",instance="b"}', values: 1x9 stale }
    alert_rule_test:
      - { alertname: Fk20ReplicaDown, eval_time: 9m, exp_alerts: [] }
      - alertname: Fk20ReplicaDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: { severity: warning, job: fk20d, instance: b }
            exp_annotations: { summary: b is not serving. Its log has the cause. }

  - name: a replica that was replaced under another address is not
    interval: 1m
    input_series:
      - { series: 'up{job="fk20d",instance="a"}', values: 1x30 }
      - { series: 'up{job="fk20d",instance="b"}', values: 1x9 stale }
      - { series: 'up{job="fk20d",instance="c"}', values: _x11 1x19 }
    alert_rule_test:
      - { alertname: Fk20ReplicaDown, eval_time: 13m, exp_alerts: [] }
