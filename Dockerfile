# docker build --target hub   --build-arg VERSION=v1.2.3 -t pennant-hub:v1.2.3 .
# docker build --target agent --build-arg VERSION=v1.2.3 -t pennant-agent:v1.2.3 .

ARG GO_IMAGE=golang:1.26

# Go cross-compiles, so no stage needs emulation.
FROM --platform=$BUILDPLATFORM $GO_IMAGE AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -tags timetzdata \
      -ldflags "-s -w -X github.com/pennant-fleet/pennant/internal/version.release=$VERSION" \
      -o /out/ ./cmd/pennant-hub ./cmd/pennant-agent

FROM scratch AS base
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY LICENSE /
# A number, because the kubelet cannot tell whether a name is root.
USER 65532:65532

FROM base AS agent
COPY --from=build /out/pennant-agent /
ENTRYPOINT ["/pennant-agent"]

FROM base AS hub
COPY --from=build /out/pennant-hub /
ENTRYPOINT ["/pennant-hub"]
