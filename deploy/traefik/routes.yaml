# Balances each call over the HOST:PORT addresses in $FK20_REPLICAS. Traefik reads this as a template.
http:
  routers:
    fk20:
      entryPoints: [grpc]
      # A client that watched health through here would see one replica's drain as everyone's. Told
      # that there is no such method, it leaves health to Traefik.
      rule: "!Path(`/grpc.health.v1.Health/Watch`)"
      service: fk20
  services:
    fk20:
      loadBalancer:
        strategy: p2c # The less busy of two replicas, since calls differ widely in size.
        healthCheck:
          mode: grpc
          interval: 1s
          timeout: 5s
        # Until a check notices that a replica has died, its first refused call takes it out.
        passiveHealthCheck:
          maxFailedAttempts: 1
          failureWindow: 1s
        servers:
          # {{ range splitList " " (env "FK20_REPLICAS") }}
          - url: "h2c://{{ . }}"
          # {{ end }}
