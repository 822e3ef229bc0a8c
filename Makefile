# Programs that these targets install go in a cache outside the checkout.
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/jobkit
BIN := $(CACHE)/bin
GET := CACHE='$(CACHE)' internal/tools/get
TAGS := e2e,consumer,load
# go.mod has the oldest versions that the library supports. With this, Go uses the newest.
NEWEST := GOFLAGS='$(GOFLAGS) -modfile=$(CURDIR)/internal/tools/newest.mod'
# Programs that load Go packages fail on -modfile. This overlay shows them the same files as go.mod and go.sum.
OVERLAY := $(CACHE)/newest-overlay.json
NEWEST_FOR_TOOLS := GOFLAGS='$(GOFLAGS) -overlay=$(OVERLAY)'
RIG := internal/rigs/cluster
PYTHON := jobs/supervisor/agent/python
CRD := crd:generateEmbeddedObjectMeta=true
GENERATED := '*zz_generated*' examples/operator/config/crd examples/custom/crd examples/primitives/crd examples/platform/crd
FUZZTIME ?= 30s
# The property tests' seed. With 0, each run draws a new one.
export RAPID_SEED ?= 1
# Programs that go in images must be static. Building all else alike lets them share Go's cache.
export CGO_ENABLED = 0
CLUSTER := $(BIN)/cluster -cache $(CACHE)
IMAGE ?= jobkit-operator:dev
SUPERVISOR_IMAGE ?= jobkit-supervisor:dev
ARCHS ?= amd64 arm64
LOAD_FLAGS := --metrics-bind-address=0 --health-probe-bind-address=0 --kube-api-qps=100000 --kube-api-burst=100000

.PHONY: test test-newest e2e cluster cluster-program overlay image consumer bench load restart-bench blame-bench fuzz stress vet lint generate check-generated

test: ## Run every test, on a real control plane and with the race detector.
	plane=$$($(GET) control-plane) && eval "$$plane" && CGO_ENABLED=1 go test -race -timeout 40m ./...

test-newest: ## Run them with the newest Kubernetes libraries.
	plane=$$($(GET) control-plane) && eval "$$plane" && $(NEWEST) go test -tags newest -timeout 40m ./...

e2e: cluster-program ## Run real frameworks, Trainer, Kueue and gang schedulers on a real cluster. It needs root on Debian, and micromamba or conda.
	$(GET) cluster
	$(GET) frameworks
	$(GET) schedulers
	go test -C internal/tools/controllers -gcflags 'all=-N -l -dwarf=false' .
	go build -o $(BIN)/ ./examples/custom ./examples/platform ./examples/kubectl-jobkit ./examples/primitives/cmd/mpirun-operator
	$(CLUSTER) prepare -frameworks
	go test -tags e2e -count 1 -timeout 40m -parallel 8 -v -run '$(RUN)' -exec '$(CLUSTER) run -schedulers' ./internal/rigs/e2e

cluster: cluster-program ## Start that cluster with the operator in it, and open a shell there. Leaving the shell removes it.
	$(GET) cluster
	$(CLUSTER) prepare
	$(CLUSTER) run bash

image: cluster-program ## Build the operator's image and the supervisor's for ARCHS, as operator-image.tar and supervisor-image.tar, without Docker.
	$(CLUSTER) image operator $(IMAGE) operator-image.tar $(ARCHS)
	$(CLUSTER) image supervisor $(SUPERVISOR_IMAGE) supervisor-image.tar $(ARCHS)

cluster-program:
	go build -C $(RIG) -o $(BIN)/ .

overlay:
	mkdir -p $(CACHE)
	printf '{"Replace": {"%s/go.mod": "%s.mod", "%s/go.sum": "%s.sum"}}' $(CURDIR) $(CURDIR)/internal/tools/newest $(CURDIR) $(CURDIR)/internal/tools/newest > $(OVERLAY)

consumer: ## Use the library from a new module, through a proxy and through git.
	go test -tags consumer -count 1 -timeout 20m -run NewModule .

bench: ## Run the benchmarks.
	plane=$$($(GET) control-plane) && eval "$$plane" && go test -p 1 -run '^$$' -bench . -timeout 40m ./...

load: ## Measure an operator on a real API server. RUN picks benchmarks. OPERATOR, a command, and CRDS, a folder, pick another operator.
	go build -o $(BIN)/ ./examples/operator
	plane=$$($(GET) control-plane) && eval "$$plane" && go test -tags load -run '^$$' -bench '$(or $(RUN),.)' -benchtime 1x -count $(or $(COUNT),1) -timeout 0 ./internal/rigs/loadtest \
		-operator '$(or $(OPERATOR),$(BIN)/operator $(LOAD_FLAGS))' -crds '$(abspath $(or $(CRDS),examples/operator/config/crd))'

restart-bench: cluster-program ## Time real torchrun from a fault to its next step: with new pods, in place, warm, and with a spare. It needs what e2e does.
	$(GET) cluster
	$(GET) frameworks
	$(CLUSTER) prepare -frameworks
	go test -tags e2e -run '^$$' -bench 'Restart/$(RUN)' -benchtime 1x -timeout 40m -exec '$(CLUSTER) run' ./internal/rigs/e2e

blame-bench: cluster-program ## Count how often the right rank is named for faults under real torchrun. It needs what e2e does.
	$(GET) cluster
	$(GET) frameworks
	$(CLUSTER) prepare -frameworks
	go test -tags e2e -run '^$$' -bench Blame -benchtime 1x -timeout 40m -exec '$(CLUSTER) run' ./internal/rigs/e2e

fuzz: ## Fuzz each target for FUZZTIME.
	for package in ./internal/indexset ./jobs ./mpi ./examples/simulate; do go test -run '^$$' -fuzz . -fuzztime $(FUZZTIME) $$package || exit; done

stress: ## Run the fault simulation for a million runs.
	GOGC=1600 go test ./jobs/jobstest -run 'TestStress$$' -seeds 59000 -timeout 0

vet: ## Type-check all code.
	go vet -tags $(TAGS) ./...
	$(NEWEST) go vet -tags $(TAGS),newest ./...
	go vet -C $(RIG) ./...
	$(GET) python
	$(CACHE)/python/bin/mypy --strict --cache-dir $(CACHE)/mypy $(PYTHON)

lint: overlay ## Lint all code.
	$(GET) tool golangci-lint
	$(NEWEST_FOR_TOOLS) $(BIN)/golangci-lint run --build-tags $(TAGS),newest
	cd $(RIG) && $(BIN)/golangci-lint run
	$(GET) python
	$(CACHE)/python/bin/ruff check --no-cache .

generate: overlay ## Write the DeepCopy methods and the CRDs.
	$(GET) tool controller-gen
	$(BIN)/controller-gen object paths=$(shell go list -m)/...
	$(NEWEST_FOR_TOOLS) $(BIN)/controller-gen $(CRD) paths=./examples/operator/... output:crd:dir=examples/operator/config/crd
	$(NEWEST_FOR_TOOLS) $(BIN)/controller-gen $(CRD) paths=./examples/custom output:crd:dir=examples/custom/crd
	$(NEWEST_FOR_TOOLS) $(BIN)/controller-gen $(CRD) paths=./examples/primitives output:crd:dir=examples/primitives/crd
	$(NEWEST_FOR_TOOLS) $(BIN)/controller-gen $(CRD) paths=./examples/platform output:crd:dir=examples/platform/crd
	go run ./examples/trimcrd examples/operator/config/crd/*.yaml examples/*/crd/*.yaml

check-generated: generate ## Fail if that changes anything, or if go.mod is untidy.
	go mod tidy -diff
	$(NEWEST) go mod tidy -diff
	go mod tidy -C $(RIG) -diff
	git diff --exit-code -- $(GENERATED)
	test -z "$$(git ls-files --others --exclude-standard -- $(GENERATED))"
