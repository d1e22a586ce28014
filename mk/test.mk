# The tests: a Criterion binary for each folder of tests/unit, then the black-box suites.

.PHONY: test test-unit test-acceptance test-system test-sanitized endurance

UNIT_AREAS := $(filter-out support,$(notdir $(patsubst %/,%,$(wildcard tests/unit/*/))))
UNIT_TESTS := $(addprefix $(BUILD)/tests/,$(UNIT_AREAS))
UNIT_SUPPORT := $(call objects,$(wildcard tests/unit/support/*.c))

$(VENV)/ready: tests/requirements.txt | $(BUILD)/setup/test
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r $<
	@touch $@

$(BUILD)/libhostel-test.a: $(UNIT_SUPPORT)

$(UNIT_TESTS): $(BUILD)/tests/%: $$(call objects,$$(wildcard tests/unit/$$*/*.c)) \
		$(BUILD)/libhostel-test.a $(BUILD)/libhostel-host.a $(BUILD)/libhostel-loader.a
	@mkdir -p $(@D)
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(HOST_LIBS) -lcriterion -o $@

$(call objects,$(wildcard tests/unit/*/*.c)): | $(BUILD)/setup/test

# The suites run one after another, even under -j: each wants the cores to itself.
test: ## Run the unit, acceptance and system tests
	@$(MAKE) test-unit
	@$(MAKE) test-acceptance
	@$(MAKE) test-system

test-unit: all $(UNIT_TESTS)
	@set -e; for suite in $(UNIT_TESTS); do echo "$$suite"; $$suite --timeout 300; done

test-acceptance: all | $(BUILD)/setup/test
	tests/acceptance/run.py --hostel $(BUILD)/hostel

SYSTEM_TESTS = HOSTEL=$(abspath $(BUILD)/hostel) $(VENV)/bin/pytest tests/system

test-system endurance: all $(VENV)/ready $(COMPAT)/boot-jdbc.war

test-system:
	$(SYSTEM_TESTS)

endurance: ## Run the soak, redeploy and crash tests at full size (about 45 minutes)
	ENDURANCE=1 $(SYSTEM_TESTS) -m endurance

# The JVM uses SIGSEGV itself, and never frees its own memory, so leaks are sought only where
# there is no JVM: in the unit tests.
SANITIZED := BUILD=build/sanitized \
	CFLAGS='-O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all'

test-sanitized: export HOSTEL_SANITIZED = 1
test-sanitized: export G_SLICE = always-malloc
test-sanitized: export UBSAN_OPTIONS = print_stacktrace=1
test-sanitized: ## Run the same tests under ASan and UBSan
	@$(MAKE) $(SANITIZED) test-unit
	@ASAN_OPTIONS=detect_leaks=0:handle_segv=0 $(MAKE) $(SANITIZED) test-acceptance
	@ASAN_OPTIONS=detect_leaks=0:handle_segv=0 $(MAKE) $(SANITIZED) test-system
