version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
  ignore:
    - proto/grpc_standard # gRPC's own health service.
breaking:
  use:
    - FILE
