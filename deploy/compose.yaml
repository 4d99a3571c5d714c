# fk20d on one host. docs/deployment.md has the commands.
name: fk20

x-server: &server
  image: fk20d:0.3.0
  pull_policy: never
  # Every port is published on loopback alone, so no token is asked for.
  command: [--allow_unauthenticated, --drain_timeout=30s]
  environment:
    FK20_ENGINE: cuda
    FK20_TABLE_MIB: ${FK20_TABLE_MIB:-}
    FK20_CELL_SIZES: ${FK20_CELL_SIZES:-}
  stop_grace_period: 40s
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks:
    default:
      aliases: [fk20d-replicas] # Prometheus scrapes every address of this name.

x-gpu: &gpu
  driver: nvidia
  capabilities: [gpu]

services:
  fk20d:
    <<: *server
    build: { context: .., dockerfile: deploy/Dockerfile }
    ports: ["127.0.0.1:50051:50051"]
    deploy:
      resources: { reservations: { devices: [{ <<: *gpu, device_ids: ["${FK20_GPU:-0}"] }] } }

  fk20d-2:
    <<: *server
    profiles: [replicas]
    depends_on: [fk20d]
    deploy:
      resources: { reservations: { devices: [{ <<: *gpu, device_ids: ["${FK20_GPU_2:-1}"] }] } }

  fk20d-3:
    <<: *server
    profiles: [replicas]
    depends_on: [fk20d]
    deploy:
      resources: { reservations: { devices: [{ <<: *gpu, device_ids: ["${FK20_GPU_3:-2}"] }] } }

  traefik:
    image: traefik:v3.7.1
    profiles: [replicas]
    command:
      - --entrypoints.grpc.address=:50050
      # The default would cut every stream at 60 s.
      - --entrypoints.grpc.transport.respondingtimeouts.readtimeout=0
      - --entrypoints.grpc.transport.lifecycle.gracetimeout=30s
      - --providers.file.filename=/etc/fk20/routes.yaml
      - --global.checknewversion=false
      - --global.sendanonymoususage=false
    environment:
      FK20_REPLICAS: fk20d:50051 fk20d-2:50051 fk20d-3:50051
    volumes: ["./traefik/routes.yaml:/etc/fk20/routes.yaml:ro"]
    ports: ["127.0.0.1:50050:50050"]
    depends_on: [fk20d, fk20d-2, fk20d-3]
    stop_grace_period: 40s
    restart: unless-stopped
    user: "65532:65532"
    read_only: true
    cap_drop: [ALL]

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [monitoring]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    profiles: [monitoring]
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true" # To view only.
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/fk20d.json
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
    ports: ["127.0.0.1:3000:3000"]
    depends_on: [prometheus]
    restart: unless-stopped

volumes:
  prometheus:
