# The programs that tests and benchmarks run against. To try the newest Claude
# Code: make test CLAUDE_VERSION=latest
CLAUDE_VERSION     ?= 2.1.358
CODEX_VERSION      ?= 0.177.4
FILESYSTEM_VERSION ?= 2026.8.31
LINT_VERSION       ?= v2.15.0

LINT := .tools/lint-$(LINT_VERSION)/golangci-lint

.PHONY: build test long fuzz bench lint cross tools vendor-hash

build:
	CGO_ENABLED=0 go build -trimpath -o mugen ./cmd/mugen

# The slowest packages go first.
test: tools
	go test -race -timeout 20m ./test/... ./...

# The soak, 1,000 kills and 100,000 simulated chats.
long: tools
	MUGEN_LONG=1 go test -timeout 0 ./...

fuzz:
	scripts/fuzz

bench: tools
	@scripts/npm-tool codex @openai/codex $(CODEX_VERSION)
	go test ./bench -timeout 0 -benchtime 1x -bench "$(or $(BENCH),.)" $(BENCHFLAGS)

lint: $(LINT)
	$(LINT) run ./...
	go vet ./...

cross:
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go vet ./...
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build -o /dev/null ./cmd/mugen

tools:
	@scripts/npm-tool claude @anthropic-ai/claude-code $(CLAUDE_VERSION)
	@scripts/npm-tool mcp @modelcontextprotocol/server-filesystem $(FILESYSTEM_VERSION)

# Run after go.mod or the set of imported packages changes.
vendor-hash:
	scripts/vendor-hash --write

$(LINT):
	GOBIN=$(abspath $(@D)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
