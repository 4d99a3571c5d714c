# Balances connections, not calls.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "fk20d.name" . }}
  labels: {{- include "fk20d.labels" . | nindent 4 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "fk20d.selector" . | nindent 4 }}
  ports:
    - { name: grpc, port: {{ .Values.service.port }}, targetPort: grpc }
---
# Resolves to every ready pod, for clients that balance each call themselves.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "fk20d.name" . }}-headless
  labels: {{- include "fk20d.labels" . | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- include "fk20d.selector" . | nindent 4 }}
  ports:
    - { name: grpc, port: 50051 }
