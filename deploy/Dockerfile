# `./dev image` builds it, as does `docker compose up`.

FROM mambaorg/micromamba:2.3.2 AS build
USER root
WORKDIR /src
# The toolchain is a layer of its own, which outlives changes to the code.
COPY dev environment.yml ./
COPY tools/environment.sh tools/
RUN ./dev env >/dev/null
COPY . .
# Such as "89". Code for one family of cards builds minutes sooner than code for all.
ARG CUDA_ARCHS
RUN FK20_XZ_LEVEL=0 ./dev package --archive_only ${CUDA_ARCHS:+--//tools/bazel:cuda_architectures=$CUDA_ARCHS} \
    && ./dev bazel shutdown \
    && mkdir /opt/fk20 \
    && bash -c 'source <(./dev env) && tar -xf dist/fk20-*-linux-x86_64.tar.xz -C /opt/fk20 --strip-components=1'

# The package needs only glibc. NVIDIA's container runtime brings the driver.
FROM debian:12-slim
COPY --from=build /opt/fk20 /opt/fk20
ENV PATH=/opt/fk20/bin:$PATH
ENV NVIDIA_VISIBLE_DEVICES=all
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
# Other hosts can reach these, so fk20d also wants --token_file, --tls_client_ca or
# --allow_unauthenticated.
ENV FK20_LISTEN=0.0.0.0:50051
ENV FK20_HEALTH_LISTEN=0.0.0.0:50052
ENV FK20_METRICS_LISTEN=0.0.0.0:9464
EXPOSE 50051 50052 9464
USER 65532:65532
HEALTHCHECK --interval=10s --timeout=5s --start-period=2m CMD ["fk20", "health", "--server=127.0.0.1:50052", "--timeout=4s"]
ENTRYPOINT ["fk20d"]
