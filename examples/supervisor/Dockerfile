# From the repository's root: docker build -f examples/supervisor/Dockerfile -t jobkit-supervisor:dev .
FROM golang:1.26 AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -modfile=internal/tools/newest.mod -ldflags='-s -w' -o /supervisor ./examples/supervisor

FROM scratch
COPY --from=build /supervisor /supervisor
USER 65532
ENTRYPOINT ["/supervisor"]
