{{- if .Values.autoscaling.enabled }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ include "fk20d.name" . }}
  labels: {{- include "fk20d.labels" . | nindent 4 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ include "fk20d.name" . }} }
  minReplicas: {{ .Values.autoscaling.minReplicas }}
  maxReplicas: {{ .Values.autoscaling.maxReplicas }}
  metrics:
    - type: Pods
      pods:
        metric: { name: fk20_mean_queue_seconds }
        target: { type: AverageValue, averageValue: {{ .Values.autoscaling.targetQueueSeconds | quote }} }
  # The wait grows far faster than the load, so move one GPU at a time.
  behavior:
    scaleUp:
      policies: [{ type: Pods, value: 1, periodSeconds: 120 }]
    scaleDown:
      stabilizationWindowSeconds: 900
      policies: [{ type: Pods, value: 1, periodSeconds: 300 }]
{{- end }}
