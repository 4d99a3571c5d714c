{{- if and .Values.auth.tokens (not .Values.auth.tokenSecret) }}
{{- $name := include "fk20d.tokenSecret" . }}
{{- $installed := lookup "v1" "Secret" .Release.Namespace $name }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "fk20d.labels" . | nindent 4 }}
data:
  tokens: {{ dig "data" "tokens" (randAlphaNum 43 | b64enc) $installed | quote }}
{{- end }}
