# Every target compiles with the same settings, so that they share one build cache.
export CGO_ENABLED := 0

CONTROLLER_GEN_VERSION := v0.23.0
GOLANGCI_LINT_VERSION  := 2.12.2

TOOLS          := $(CURDIR)/bin/tools
CONTROLLER_GEN := $(TOOLS)/controller-gen-$(CONTROLLER_GEN_VERSION)/controller-gen
GOLANGCI_LINT  := $(TOOLS)/golangci-lint-$(GOLANGCI_LINT_VERSION)/bin/golangci-lint

# Without VERSION, binaries report the version that Go derives from Git.
VERSION ?=
LDFLAGS := -s -w -X github.com/pennant-fleet/pennant/internal/version.release=$(VERSION)

# Test packages start API servers, so only two run at a time. Vetting is left to lint.
PACKAGES  ?= ./...
TESTFLAGS ?=
GO_TEST   := go test -vet=off -p 2 -timeout 20m

GENERATED_SUMS := find api config \( -name 'zz_generated*.go' -o -name '*.yaml' \) -exec cksum {} + | sort

.DEFAULT_GOAL := help
.PHONY: help build demo test test-race test-chaos test-interop bench generate manifest reference lint lint-format lint-generated tools

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-13s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build pennant, pennant-hub and pennant-agent into bin/
	go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...

demo: ## Start a local fleet, label its clusters and see a chart come and go
	@echo 'Building bin/pennant (the first build takes a few minutes)' >&2
	@go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/pennant
	bin/pennant sandbox --demo

test: ## Run the tests; narrow them with PACKAGES and TESTFLAGS
	$(GO_TEST) $(TESTFLAGS) $(PACKAGES)

# The detector needs cgo, and so a C compiler and a build of its own.
test-race: ## Run the tests with the race detector; narrow them like test
	CGO_ENABLED=1 $(GO_TEST) -race -p 1 -timeout 60m $(TESTFLAGS) $(PACKAGES)

# A SEED of 0 picks one, which the run prints.
SEED   ?= 0
FAULTS ?= 50

test-chaos: ## Inject FAULTS random faults into a fleet of real processes; SEED repeats a run
	$(GO_TEST) -count=1 -v -timeout 0 ./test/chaos -seed=$(SEED) -faults=$(FAULTS) $(TESTFLAGS)

test-interop: ## Run the tests against real Flux controllers
	$(GO_TEST) -count=1 -v $(TESTFLAGS) ./test/interop/...

# A flag that only a benchmark knows has to follow the packages.
bench: ## Run the Go benchmarks
	$(GO_TEST) -p 1 -timeout 0 -run '^$$' -bench . -benchmem $(PACKAGES) $(TESTFLAGS)

generate: $(CONTROLLER_GEN) ## Regenerate CRDs and deep-copy functions from api/, and then the manifest
	$(CONTROLLER_GEN) object crd paths=./api/... output:crd:dir=config/crd
	@$(MAKE) --no-print-directory manifest

# The chart holds copies of the CRDs, because Flux and Go modules drop symbolic links.
manifest: ## Regenerate config/install.yaml from config/chart
	rm -f config/chart/crd/*.yaml
	cp config/crd/*.yaml config/chart/crd/
	go run ./internal/packaging

reference: ## Regenerate docs/reference from the CRDs, the commands and the flags
	PENNANT_WRITE_REFERENCE=1 $(GO_TEST) -count=1 -run '^TestReferenceIsCurrent$$' ./cmd/pennant-hub ./cmd/pennant-agent ./test/manual

lint: lint-format lint-generated $(GOLANGCI_LINT) ## Check formatting, generated files, go vet and golangci-lint
	go vet $(PACKAGES)
	$(GOLANGCI_LINT) run $(PACKAGES)

lint-format:
	@unformatted=$$(find . -path ./bin -prune -o -name '*.go' -exec gofmt -l {} +) || exit 1; \
	test -z "$$unformatted" || { printf 'Run gofmt -w on:\n%s\n' "$$unformatted" >&2; exit 1; }

lint-generated: $(CONTROLLER_GEN)
	@before=$$($(GENERATED_SUMS)); $(MAKE) --no-print-directory generate || exit 1; \
	test "$$before" = "$$($(GENERATED_SUMS))" || { echo 'Generated files were stale. They are now current; commit them.' >&2; exit 1; }

tools: $(CONTROLLER_GEN) $(GOLANGCI_LINT) ## Install the pinned tools into bin/tools/

$(CONTROLLER_GEN):
	GOBIN=$(@D) go install sigs.k8s.io/controller-tools/cmd/controller-gen@$(CONTROLLER_GEN_VERSION)

# conda-forge's build saves several minutes of compiling.
$(GOLANGCI_LINT):
	{ command -v micromamba >/dev/null && micromamba create --quiet --yes --prefix $(@D:/bin=) \
		--override-channels --channel conda-forge golangci-lint=$(GOLANGCI_LINT_VERSION); } || \
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_LINT_VERSION)
