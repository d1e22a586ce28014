# The linters and formatters, which scripts/lint runs.

.PHONY: lint format lint-tools print-c-flags

build/lint/java/ready: tests/lint/pom.xml | $(SETUP)
	rm -rf $(@D)
	scripts/maven -f $< dependency:copy-dependencies -DoutputDirectory=$(abspath $(@D))
	@touch $@

build/lint/js/ready: tests/lint/package.json | $(BUILD)/setup/lint
	install -Dm644 $< $(@D)/package.json
	cd $(@D) && npm install --silent --no-audit --no-fund
	@touch $@

lint-tools: $(VENV)/ready build/lint/java/ready build/lint/js/ready | $(BUILD)/setup/test

lint: lint-tools all ## Run every linter and type check
	scripts/lint

format: lint-tools ## Format all code
	scripts/lint --fix

print-c-flags:
	@echo $(TEST_FLAGS)
