# The verifier against HotSpot at full size. `make test` runs a few thousand with no downloads.

.PHONY: mutants

MUTANTS ?= 100000
MUTANT_SEED ?= 1

# Libraries from the compilers of their day: versions 45 to 48, with jsr and ret.
OLD_LIBRARIES := junit:junit:3.8.1 log4j:log4j:1.2.8 oro:oro:2.0.8 ant:ant:1.6.5 \
	commons-collections:commons-collections:2.1 hsqldb:hsqldb:1.8.0.7
OLD_JARS := $(BUILD)/mutants/jars

$(OLD_JARS)/ready: mk/mutants.mk | $(SETUP)
	@set -e; for library in $(OLD_LIBRARIES); do echo "  MVN   $$library"; \
		scripts/maven org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy \
			-Dartifact=$$library -DoutputDirectory=$(@D); done
	@touch $@

mutants: all $(OLD_JARS)/ready | $(BUILD)/setup/test ## Compare the verifier with HotSpot on damaged classes
	tests/mutants/compare.py --hostel $(BUILD)/hostel --jdk $(JDK) --count $(MUTANTS) \
		--seed $(MUTANT_SEED) --keep $(BUILD)/mutants/disagreements $(OLD_JARS)/*.jar
