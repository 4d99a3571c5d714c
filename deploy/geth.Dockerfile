# geth on libfk20, static on Alpine as geth's own image is. From the checkout's root:
#
#   docker build --file deploy/geth.Dockerfile --tag geth-fk20 .

FROM golang:1.27-alpine AS build
RUN apk add --no-cache g++ git linux-headers musl-dev
ARG GETH=v1.17.11
RUN git clone --depth=1 --branch="$GETH" https://github.com/ethereum/go-ethereum /geth
WORKDIR /geth
COPY . /fk20
# `./dev nodes` runs these two lines.
RUN go mod edit -replace github.com/crate-crypto/go-eth-kzg=/fk20/client/go/go-eth-kzg && go mod tidy
RUN go run build/ci.go install -static ./cmd/geth

FROM alpine:3
RUN apk add --no-cache ca-certificates
COPY --from=build /geth/build/bin/geth /usr/local/bin/
EXPOSE 8545 8546 30303 30303/udp
ENTRYPOINT ["geth"]
