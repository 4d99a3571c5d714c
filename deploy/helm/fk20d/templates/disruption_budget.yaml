apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "fk20d.name" . }}
  labels: {{- include "fk20d.labels" . | nindent 4 }}
spec:
  maxUnavailable: {{ .Values.disruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "fk20d.selector" . | nindent 6 }}
