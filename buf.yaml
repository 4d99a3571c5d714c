version: v2
modules:
  - path: proto
lint:
  use:
    - STANDARD
  ignore:
    - proto/grpc_standard # gRPC's own messages.
breaking:
  use:
    - FILE
