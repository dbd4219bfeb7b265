.DEFAULT_GOAL := help

.PHONY: help generate build dist demo test lint bench pgo cluster faults fuzz

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-10s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

generate: ## Turn the .templ files into Go and the flags into docs/settings.md, which are committed
	go tool templ generate -path internal/web/storefront
	go tool templ generate -path internal/web/console
	go test ./cmd/flashmall -run SettingsPage -update

build: ## Build bin/flashmall
	CGO_ENABLED=0 go build -o bin/flashmall ./cmd/flashmall

dist: ## Build the archives and the .deb packages into dist/
	deploy/dist.sh

demo: ## Run the sample shop on http://127.0.0.1:8080
	go run ./cmd/flashmall serve --demo

cluster: ## Run MariaDB, Redis and two demo nodes on loopback
	go run ./deploy/local

test: ## Run the tests; those whose server or browser is missing are skipped by name
	go test -timeout 40m ./...

faults: ## Play every fault in a cluster with five seeds and a larger crowd
	go test -timeout 60m -count 1 ./internal/faults -run Rush -rounds 5 -crowd 6000

fuzz: ## Run each fuzzer for FUZZTIME, by default 20s
	@git grep -o '^func Fuzz[A-Za-z0-9]*' -- '*_test.go' | while IFS=': ' read -r file _ name; do \
		go test "./$$(dirname $$file)" -run '^$$' -fuzz "^$$name$$" -fuzztime $(or $(FUZZTIME),20s) -fuzzminimizetime 100x || exit; \
	done

lint: node_modules ## Run the linters, which .ci/run installs
	golangci-lint run
	go tool templ generate -check -path internal/web/storefront
	go tool templ generate -check -path internal/web/console
	npm run --silent lint

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	@touch $@

bench: build ## Measure the shop beside nginx; ONLY=regexp picks scenarios, and ARGS=--help lists the flags
	@go build -o bin/bench ./bench
	@bin/bench $(if $(value ONLY),--only '$(value ONLY)') $(ARGS)

pgo: ## Profile the claim path anew into cmd/flashmall/default.pgo, by which Go optimises the build
	CGO_ENABLED=0 go build -trimpath -pgo=off -o bin/flashmall ./cmd/flashmall
	go build -o bin/bench ./bench
	bin/bench --only '^(embedded|cluster)-(orders|refusals)$$|cached-reads' --profile bin/pgo
	go tool pprof -proto -output cmd/flashmall/default.pgo bin/flashmall bin/pgo/*.pprof
