# docs/development.md describes each target.

PEERS    ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/pangolin/peers
FUZZTIME ?= 10s

.PHONY: test lint generate fuzz ci dist bench reproduce

test:
	go test ./...

lint:
	.ci/run lint

generate:
	go generate ./asm

# "go test" fuzzes one target at a time. By default it would spend up to
# a minute shrinking each new input, and fuzz nothing meanwhile.
fuzz:
	go test ./fuzz
	@for target in $$(go test -list '^Fuzz' ./fuzz | grep '^Fuzz' | grep -E '$(value RUN)'); do \
		echo "$$target"; \
		go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x ./fuzz || exit; \
	done

ci:
	.ci/run

dist:
	rm -rf dist
	go run ./internal/_dist dist

# "value" keeps make from expanding the dollar signs of a regular expression.
bench: $(PEERS)/environment.yml
	@go -C bench run . -python '$(PEERS)/bin/python' -run '$(value RUN)' $(if $(QUICK),-quick) $(if $(RESUME),-resume)

reproduce:
	go -C bench run ./reproduce $(RUN)

# The copy records which list of packages is installed.
$(PEERS)/environment.yml: bench/peers/environment.yml
	@command -v micromamba >/dev/null || { echo 'make bench installs its peers with micromamba, which is not on PATH.' >&2; exit 1; }
	@cmp -s $< '$@' || micromamba $(if $(wildcard $(PEERS)/conda-meta),install,create) --yes --prefix '$(PEERS)' --override-channels --channel conda-forge --file $< >&2
	@cp $< '$@'
