# For a host with no GPU: docker compose -f compose.yaml -f compose.cpu.yaml up
services:
  fk20d:
    environment: { FK20_ENGINE: cpu }
    deploy: !reset null
  fk20d-2:
    environment: { FK20_ENGINE: cpu }
    deploy: !reset null
  fk20d-3:
    environment: { FK20_ENGINE: cpu }
    deploy: !reset null
