# The product needs only Go and a C compiler. Linters and Python peers are installed on first use, under .cache/.

GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := .cache/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
GOTESTSUM_VERSION := v1.13.0
GOTESTSUM := .cache/gotestsum-$(GOTESTSUM_VERSION)/gotestsum
LINT_PYTHON := .cache/lint-python
RECIPE_PYTHON := .cache/python-for-recipe
# Set PYTHON to an interpreter that has reference/requirements.txt, to spare a second copy of PyTorch.
PYTHON ?= .cache/python-for-reference/bin/python
MLFLOW_PYTHON ?= .cache/python-for-bench/bin/python
# Not ./..., which would take in any Go code that npm brings.
PACKAGES := ./cmd/... ./data/... ./internal/... ./packaging/... ./web/...
RACE_PACKAGES := $(addprefix ./internal/,server/... evaluator auth base/lru base/ratelimit crowd crowd/fieldwork \
	crowd/judging crowd/studies metrics/explore model/hub ops/backup ops/demo runs/... scorer/endpoint store testenv/extension)
MRPC := ../shared/data/mrpc/msr_paraphrase_test.txt

# Runs go test, and ends with a list of the skipped tests and their reasons. Vetting is part of lint.
TEST := $(GOTESTSUM) --format pkgname --format-hide-empty-pkg -- -vet=off -count=1

export ORT_DISABLE_TELEMETRY := 1
# Without paths in it, one build cache serves every target and every clone. The tag leaves out Gin's MessagePack
# codec, which nothing uses and which is among the slowest packages to compile. The rest leaves out what only a
# debugger needs.
export GOFLAGS += -trimpath -tags=nomsgpack -gcflags=all=-dwarf=false -ldflags=-w
export CGO_CFLAGS ?= -O2
# Without inlining, code compiles in half the time. That pays for what is compiled apart and then run only briefly.
QUICK_COMPILE := '-gcflags=all=-dwarf=false -l' -gcflags=std=-dwarf=false
# The race detector compiles everything again, so it optimizes C less too, and collects garbage less often.
RACE_TEST := GOGC=200 CGO_CFLAGS=-Og $(TEST) -race $(QUICK_COMPILE)

.PHONY: build dist check-installs reference-docs test test-postgres test-race test-arm test-python recipe-python \
	test-long study-simulation format lint lint-tools check-tables check-downloads bench bench-crowd bench-import bench-load \
	bench-tracking bench-workers bench-server bench-database

build:
	go build -o dashboard ./cmd/dashboard

# An archive for this platform in dist/, which needs no Go, Python or Node to run.
dist:
	go build -ldflags=-s -o .cache/dist/ ./cmd/dashboard
	go run ./packaging/dist .cache/dist/dashboard$$(go env GOEXE) dist

# Tries the archive and `go install` outside the checkout, with an empty home directory.
check-installs:
	packaging/check-installs

# Writes docs/flags.md and docs/api.md from the program's own descriptions.
reference-docs:
	PARASCOPE_WRITE_DOCS=1 go test -count=1 -run 'ReferenceIsCurrent$$' ./cmd/dashboard ./internal/server

# Four packages at once, since several mostly wait.
test: $(GOTESTSUM)
	$(TEST) -p 4 -timeout 30m $(PACKAGES)

# The suites that store things, again on PostgreSQL and S3. All at once, since each first waits for its own servers.
test-postgres: $(GOTESTSUM)
	PARASCOPE_TEST_STORE=postgres $(TEST) -p 8 -timeout 30m \
		$(addprefix ./internal/,auth ops/demo evaluator crowd crowd/fieldwork crowd/judging server testenv/extension)

# The packages that share state among goroutines, the slowest first, and the tests of the scoring process's pipes.
test-race: $(GOTESTSUM)
	$(RACE_TEST) -p 4 -timeout 30m -skip "TestAReal(Judge|Reranker)" $(RACE_PACKAGES)
	$(RACE_TEST) -run 'Cancel|Concurrent|Death|CloseEnds|TakeTurns|GivesWayOnly|KilledChild' ./internal/scorer/neural

# The built-in engine on an emulated Graviton 2.
ARM := qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu neoverse-n1
ARM_TEST := GOARCH=arm64 CGO_ENABLED=1 CC=aarch64-linux-gnu-gcc PARASCOPE_TEST_EMULATOR='$(ARM)' $(TEST) -exec '$(ARM)'
test-arm: $(GOTESTSUM)
	$(ARM_TEST) $(addprefix ./internal/scorer/neural/,cpu kernels nearest)
	$(ARM_TEST) -short -run 'BuiltinEngine(Agrees|Names)' ./internal/scorer/neural

# The Python client and the recipe, with tiny models and a real server. One process, since PyTorch is slow to load.
test-python: build recipe-python
	$(RECIPE_PYTHON)/bin/pytest --quiet

# Runs the long forms of the tests.
test-long: $(GOTESTSUM)
	PARASCOPE_LONG_TESTS=1 $(TEST) -timeout 1h \
		$(addprefix ./internal/,crowdstats scorer/neural testenv/survival model/tokenizer)
	PARASCOPE_LONG_TESTS=1 $(TEST) -timeout 1h -run EveryPage ./cmd/dashboard

# Fills the paper's 13 conditions with simulated workers, through a kill of the server.
study-simulation:
	PARASCOPE_LONG_TESTS=1 go test -count=1 -timeout 30m -v -run '^TestStudySimulation$$' ./cmd/dashboard

lint-tools: $(LINT_PYTHON)/installed node_modules/.package-lock.json

# Breaks long lines, and sorts imports.
format: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) fmt $(PACKAGES)

lint: $(GOLANGCI_LINT) lint-tools
	go vet $(PACKAGES)
	$(GOLANGCI_LINT) run $(PACKAGES)
	$(LINT_PYTHON)/bin/ruff check .
	$(LINT_PYTHON)/bin/ruff format --check .
	$(LINT_PYTHON)/bin/mypy
	npx eslint .
	npx tsc --checkJs

# Scores MRPC with two real models, and has Python work out Tables 1 to 4 and ranking from those same scores.
check-tables: build $(PYTHON)
	set -e; mkdir -p .cache; for model in cross-encoder/ms-marco-MiniLM-L6-v2 sentence-transformers/all-MiniLM-L6-v2; do \
		./dashboard eval --model hf:$$model --data $(MRPC) --strangers 2 \
			--scores .cache/scores.csv --candidates .cache/candidates.csv --json > .cache/report.json; \
		$(PYTHON) reference/metrics.py check .cache/scores.csv .cache/report.json; \
		$(PYTHON) reference/ranking.py check .cache/scores.csv .cache/candidates.csv .cache/report.json; \
	done

# Has Hugging Face's datasets package load our downloads.
check-downloads: build $(PYTHON)
	$(PYTHON) reference/check_downloads.py ./dashboard

bench: build $(PYTHON)
	$(PYTHON) bench/scoring.py ./dashboard $(BENCH_FLAGS)

bench-crowd: build $(PYTHON)
	$(PYTHON) bench/analysing.py ./dashboard $(BENCH_FLAGS)

bench-import: build $(PYTHON)
	$(PYTHON) bench/importing.py ./dashboard $(BENCH_FLAGS)

bench-load:
	go test -run '^$$' -bench FiftyClients -v -timeout 30m ./internal/testenv/survival

bench-workers:
	go test -run '^$$' -bench TwoWorkers -benchtime 1x -v -timeout 60m ./internal/testenv/survival $(BENCH_FLAGS)

bench-server:
	go test -run '^$$' -bench ServerAgainstEval -benchtime 1x -v -timeout 60m ./internal/testenv/survival $(BENCH_FLAGS)

bench-database:
	go test -run '^$$' -bench DatabaseCost -benchtime 1x -timeout 30m ./internal/evaluator

bench-tracking: build $(MLFLOW_PYTHON)
	$(MLFLOW_PYTHON) bench/tracking.py ./dashboard $(BENCH_FLAGS)

$(GOLANGCI_LINT):
	GOBIN=$(abspath $(@D)) go install $(QUICK_COMPILE) \
		github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

$(GOTESTSUM):
	GOBIN=$(abspath $(@D)) go install $(QUICK_COMPILE) gotest.tools/gotestsum@$(GOTESTSUM_VERSION)

$(LINT_PYTHON)/installed: Makefile
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet ruff==0.17.8 mypy==2.5.0
	touch $@

recipe-python: $(RECIPE_PYTHON)/installed

# Through uv, which unpacks PyTorch's gigabytes several times as fast as pip.
$(RECIPE_PYTHON)/installed: recipes/finetune/pyproject.toml recipes/finetune/setup.py python/pyproject.toml
	python3 -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet uv==0.13.15
	$(@D)/bin/uv pip install --quiet --python $(@D) --editable 'python[test]' --editable recipes/finetune
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund

.cache/python-for-%/bin/python: %/requirements.txt
	python3 -m venv --clear --copies .cache/python-for-$*
	$(@D)/pip install --quiet -r $< || { rm -rf .cache/python-for-$*; exit 1; }
	touch $@
