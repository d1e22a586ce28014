# libFuzzer targets: tests/fuzz/NAME_fuzz.c, built with clang under ASan and UBSan.
# A target starts from the files in FUZZ_SEEDS_NAME, and uses tests/fuzz/NAME.dict if there is one.

FUZZ_SECONDS ?= 60
FUZZ_TARGETS := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ := build/fuzz
# clang takes a variable that is there for its clean-up to be unused.
FUZZ_BUILD := BUILD=$(FUZZ) CC=clang CPPFLAGS=-Wno-unused-variable \
	CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'

.PHONY: fuzz $(FUZZ_TARGETS:%=fuzz-%)

fuzz: $(FUZZ_TARGETS:%=fuzz-%) ## Fuzz each reader for FUZZ_SECONDS (fuzz-NAME runs one)

FUZZ_SEEDS_descriptor := $(wildcard tests/*/fixtures/*/*/content/*-INF/web*.xml)
FUZZ_SEEDS_classfile := $(FUZZ)/classes
$(FUZZ)/classes: $(wildcard tests/mutants/fixtures/*/*.java) | $(BUILD)/setup/test
	@rm -rf $@ && python3 tests/mutants/seeds.py $@ && rm $@/*.jar

$(BUILD)/%_fuzz: $(BUILD)/obj/tests/fuzz/%_fuzz.o $(BUILD)/libhostel-host.a \
		$(BUILD)/libhostel-loader.a
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(HOST_LIBS) -o $@
.PRECIOUS: $(BUILD)/obj/%.o

# What a run learns stays in the corpus; an input that fails is written beside the program.
$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: $$(FUZZ_SEEDS_$$*) | $(BUILD)/setup/fuzz
	@$(MAKE) $(FUZZ_BUILD) $(FUZZ)/$*_fuzz
	@mkdir -p $(FUZZ)/corpus/$*
	@$(if $^,cp -r --backup=numbered --update $^ $(FUZZ)/corpus/$*)
	JAVA_HOME=$(JDK) G_SLICE=always-malloc $(FUZZ)/$*_fuzz -max_total_time=$(FUZZ_SECONDS) \
		-timeout=30 -verbosity=0 -print_final_stats=1 -artifact_prefix=$(FUZZ)/$*- \
		$(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) $(FUZZ)/corpus/$*
