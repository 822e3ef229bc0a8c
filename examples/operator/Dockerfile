# From the repository's root: docker build -f examples/operator/Dockerfile -t jobkit-operator:dev .
FROM golang:1.26 AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -modfile=internal/tools/newest.mod -o /operator ./examples/operator

FROM scratch
COPY --from=build /operator /operator
USER 65532
ENTRYPOINT ["/operator"]
