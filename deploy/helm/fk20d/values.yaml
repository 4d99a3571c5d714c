image:
  repository: fk20d # Where you pushed the image of deploy/Dockerfile.
  tag: "" # The chart's appVersion if empty.
  pullPolicy: IfNotPresent
  pullSecrets: []

replicas: 2 # Unless autoscaling is on.

engine: cuda # Or cpu, which requests no GPU.
gpusPerReplica: 1
extraArgs: [] # More flags of fk20d, such as --cell_sizes=64,16.
drainSeconds: 30

# A stock gRPC client looks the service up only when a connection ends, and at most every 30 s, and
# the cluster's DNS may cache an answer for 30 s more. So connections end often, and a rollout leaves
# each new replica alone for all of that time before it stops the next old one.
connectionAgeSeconds: 30
minReadySeconds: 100

auth:
  # Callers must send a bearer token. Without tokens, set tls.clientCaSecret or allowUnauthenticated.
  tokens: true
  # A Secret whose key `tokens` has one token to a line. If empty, the chart makes one with a random
  # token and keeps it across upgrades; tools that only render the chart would make a new one each time.
  tokenSecret: ""
  allowUnauthenticated: false

tls:
  secret: "" # A Secret of type kubernetes.io/tls. Plaintext if empty.
  clientCaSecret: "" # A Secret whose key `ca.crt` must have signed each caller's certificate.

service:
  type: ClusterIP
  port: 50051
  annotations: {}

# On the mean wait for an engine. It needs prometheus-adapter with ../prometheus-adapter-values.yaml.
autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 8
  targetQueueSeconds: 50m # A Kubernetes quantity: 50 ms.

disruptionBudget:
  maxUnavailable: 1

podMonitor: false # For the Prometheus Operator. The pods have prometheus.io annotations either way.

# --max_buffer_mib. Unless `resources` says otherwise, the pod's memory follows from it: the server's
# bound of twice that and 520 MiB, and 1,536 MiB for the process at rest.
bufferMib: 2048
resources:
  requests: { cpu: "4" }
  limits: {}

runtimeClassName: "" # Some clusters need `nvidia`.
podAnnotations: {}
nodeSelector: {}
affinity: {}
tolerations:
  - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
