{{- if .Values.podMonitor }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "fk20d.name" . }}
  labels: {{- include "fk20d.labels" . | nindent 4 }}
spec:
  jobLabel: app.kubernetes.io/name
  podMetricsEndpoints: [{ port: metrics }]
  selector:
    matchLabels: {{- include "fk20d.selector" . | nindent 6 }}
{{- end }}
