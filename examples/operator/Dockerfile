# From the repository's root: docker buildx build --platform linux/amd64,linux/arm64 -f examples/operator/Dockerfile -t jobkit-operator:dev .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETARCH
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -modfile=internal/tools/newest.mod -o /operator ./examples/operator

FROM scratch
COPY --from=build /operator /operator
USER 65532
ENTRYPOINT ["/operator"]
