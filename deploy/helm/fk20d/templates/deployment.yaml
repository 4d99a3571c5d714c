{{- if not (or .Values.auth.tokens .Values.tls.clientCaSecret .Values.auth.allowUnauthenticated) }}
{{- fail "set auth.tokens, tls.clientCaSecret or auth.allowUnauthenticated" }}
{{- end }}
{{- if and .Values.tls.clientCaSecret (not .Values.tls.secret) }}
{{- fail "tls.clientCaSecret needs tls.secret" }}
{{- end }}
{{- if not (has .Values.engine (list "cuda" "cpu")) }}
{{- fail "engine must be cuda or cpu" }}
{{- end }}
{{- $memory := dict "memory" (printf "%dMi" (add (mul 2 .Values.bufferMib) 520 1536)) }}
{{- $resources := merge (deepCopy .Values.resources) (dict "requests" (deepCopy $memory) "limits" $memory) }}
{{- if eq .Values.engine "cuda" }}
{{- $gpus := dict "nvidia.com/gpu" .Values.gpusPerReplica }}
{{- $resources = merge $resources (dict "requests" $gpus "limits" $gpus) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "fk20d.name" . }}
  labels: {{- include "fk20d.labels" . | nindent 4 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  minReadySeconds: {{ .Values.minReadySeconds }}
  strategy:
    # A rollout must not wait for a spare GPU.
    rollingUpdate: { maxSurge: 0, maxUnavailable: 1 }
  selector:
    matchLabels: {{- include "fk20d.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "fk20d.labels" . | nindent 8 }}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # They would be FK20_* variables, which fk20d reads as flags.
      terminationGracePeriodSeconds: {{ add .Values.drainSeconds 15 }}
      {{- with .Values.runtimeClassName }}
      runtimeClassName: {{ . | quote }}
      {{- end }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson (merge (dict) (.Values.nodeSelector | default dict) (dict "kubernetes.io/arch" "amd64")) }}
      affinity: {{ toJson .Values.affinity }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "fk20d.selector" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: fk20d
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --listen=0.0.0.0:50051
            - --health_listen=0.0.0.0:50052
            - --metrics_listen=0.0.0.0:9464
            - --engine={{ .Values.engine }}
            - --devices=all
            - --drain_timeout={{ .Values.drainSeconds }}s
            - --max_connection_age={{ .Values.connectionAgeSeconds }}s
            - --max_buffer_mib={{ .Values.bufferMib }}
            - --log_format=json
            {{- if .Values.auth.tokens }}
            - --token_file=/etc/fk20d/auth/tokens
            {{- end }}
            {{- if .Values.auth.allowUnauthenticated }}
            - --allow_unauthenticated
            {{- end }}
            {{- if .Values.tls.secret }}
            - --tls_cert=/etc/fk20d/tls/tls.crt
            - --tls_key=/etc/fk20d/tls/tls.key
            {{- end }}
            {{- if .Values.tls.clientCaSecret }}
            - --tls_client_ca=/etc/fk20d/clients/ca.crt
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - { name: grpc, containerPort: 50051 }
            - { name: health, containerPort: 50052 }
            - { name: metrics, containerPort: 9464 }
          # The kubelet speaks no TLS, so health has a port of its own.
          startupProbe: { grpc: { port: 50052 }, periodSeconds: 1, failureThreshold: 120 }
          readinessProbe: { grpc: { port: 50052 }, periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 2 }
          livenessProbe: { grpc: { port: 50052 }, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 3 }
          lifecycle:
            # Keeps serving until the news that the pod is going has spread.
            preStop: { sleep: { seconds: 5 } }
          resources: {{ toJson $resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          {{- $secrets := dict "auth" (ternary (include "fk20d.tokenSecret" .) "" .Values.auth.tokens) "tls" .Values.tls.secret "clients" .Values.tls.clientCaSecret }}
          volumeMounts:
            {{- range $folder, $secret := $secrets }}{{ if $secret }}
            - { name: {{ $folder }}, mountPath: /etc/fk20d/{{ $folder }}, readOnly: true }
            {{- end }}{{ end }}
      volumes:
        {{- range $folder, $secret := $secrets }}{{ if $secret }}
        - { name: {{ $folder }}, secret: { secretName: {{ quote $secret }}, defaultMode: 0440 } }
        {{- end }}{{ end }}
