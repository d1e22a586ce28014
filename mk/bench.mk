# hostel beside Tomcat, Jetty and Undertow (docs/performance.md). BENCH takes options: --help.

.PHONY: bench bench-tools

BENCH_JARS := $(patsubst tests/bench/maven/%/pom.xml,build/bench/%/fetched,\
	$(wildcard tests/bench/maven/*/pom.xml))

build/bench/%/fetched: tests/bench/maven/%/pom.xml | $(SETUP)
	@echo "  FETCH $(@D)"
	@rm -rf $(@D)
	@scripts/maven -f $< dependency:copy-dependencies -DoutputDirectory=$(abspath $(@D)) \
		&& touch $@ || echo "Maven does not serve $*, so the benchmark goes without it."

bench-tools: all $(BENCH_JARS) build/compat/boot3.war $(VENV)/ready | $(BUILD)/setup/test

bench: bench-tools ## Measure hostel beside Tomcat, Jetty and Undertow (about 20 minutes)
	HOSTEL=$(abspath $(BUILD)/hostel) PYTHONPATH=tests/acceptance:tests/system \
		$(VENV)/bin/python tests/bench/run.py $(BENCH)
