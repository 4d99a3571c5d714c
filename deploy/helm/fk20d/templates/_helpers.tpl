{{/* Short enough to take a suffix. */}}
{{- define "fk20d.name" -}}
{{- ternary .Release.Name (printf "%s-fk20d" .Release.Name) (contains "fk20d" .Release.Name) | trunc 54 | trimSuffix "-" -}}
{{- end -}}

{{- define "fk20d.selector" -}}
app.kubernetes.io/name: fk20d
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "fk20d.labels" -}}
{{ include "fk20d.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "fk20d.tokenSecret" -}}
{{- .Values.auth.tokenSecret | default (printf "%s-tokens" (include "fk20d.name" .)) -}}
{{- end -}}
