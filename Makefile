.DEFAULT_GOAL := help

.PHONY: help build demo test lint bench

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-10s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/flashmall
	CGO_ENABLED=0 go build -o bin/flashmall ./cmd/flashmall

demo: ## Run the sample shop on http://127.0.0.1:8080
	go run ./cmd/flashmall serve --demo

test: ## Run the tests; those whose server or browser is missing are skipped by name
	go test -timeout 40m ./...

lint: ## Run the linters, which .ci/run installs
	golangci-lint run

bench: build ## Measure the shop beside nginx; ONLY=regexp picks scenarios, and ARGS=--help lists the flags
	@go build -o bin/bench ./bench
	@bin/bench $(if $(value ONLY),--only '$(value ONLY)') $(ARGS)
