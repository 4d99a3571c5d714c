groups:
  - name: fk20d
    rules:
      - alert: Fk20NoReplicaServing
        expr: absent(fk20_serving == 1)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No replica is serving, so callers are failing or on their fallback.

      # A stopped container leaves DNS, and its series with it. The last line notices that for an
      # hour, unless as many replicas have come in its place.
      - alert: Fk20ReplicaDown
        expr: >
          up{job="fk20d"} == 0 or fk20_serving == 0
          or (max_over_time(up{job="fk20d"}[1h]) unless up{job="fk20d"})
            and on () (count(up{job="fk20d"}) or vector(0)) < max_over_time(count(up{job="fk20d"})[1h:15s])
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is not serving. Its log has the cause."

      - alert: Fk20FalseProof
        expr: max_over_time(fk20_self_checks_total{result="failed"}[1h]) > 0
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} computed a false proof. Take its GPU out of service."

      # A replica exits at once on a device fault or a false proof, often between two scrapes.
      - alert: Fk20Restarting
        expr: resets(fk20_self_checks_total{result="passed"}[30m]) > 1
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} keeps restarting. Its log has the cause."

      - alert: Fk20CallsFailing
        expr: >
          sum(rate(fk20_calls_total{code=~"UNAVAILABLE|INTERNAL|UNKNOWN|DEADLINE_EXCEEDED"}[5m]))
          / sum(rate(fk20_calls_total[5m])) > 0.01
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: More than 1% of calls fail through no fault of the caller.

      - alert: Fk20SheddingLoad
        expr: sum(rate(fk20_calls_total{code="RESOURCE_EXHAUSTED"}[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Calls are being refused because the queue is full. Add a replica.

      - alert: Fk20QueueSlow
        expr: >
          histogram_quantile(0.99,
            sum by (le, priority) (rate(fk20_queue_seconds_bucket{priority!="bulk"}[5m]))) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.priority }} work waits over 250 ms for an engine. Add a replica."

      - alert: Fk20AccessFilesRefused
        expr: fk20_access_stale == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} refuses its new {{ $labels.files }}, and uses the old ones. Its log has the cause."
