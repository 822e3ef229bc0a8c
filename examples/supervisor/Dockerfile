# From the repository's root: docker buildx build --platform linux/amd64,linux/arm64 -f examples/supervisor/Dockerfile -t jobkit-supervisor:dev .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETARCH
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -modfile=internal/tools/newest.mod -ldflags='-s -w' -o /supervisor ./examples/supervisor

FROM scratch
COPY --from=build /supervisor /supervisor
USER 65532
ENTRYPOINT ["/supervisor"]
