# The Java facade and its libraries (host/jvm/runtime.h lists them). They do not depend on the C
# flags, so every BUILD shares one folder.

JAVA := build/java

# auto, maven or debian: see scripts/java-libraries.
JAVA_LIBRARIES ?= auto

# Folders are listed too, so that removing a source rebuilds its jar.
java_sources = $(shell find $1 -type d -o -name '*.java' 2>/dev/null)
FACADE_TOOLS := scripts/compile-facade $(wildcard host/facade/*.sed)
JASPER_SOURCES := $(call java_sources,host/facade/jasper)
JASPER_JARS := $(if $(JASPER_SOURCES),$(JAVA)/jakarta/jasper/facade.jar $(JAVA)/javax/jasper/facade.jar)

$(JAVA)/libraries: host/facade/pom.xml scripts/java-libraries | $(SETUP)
	@echo "  FETCH $(JAVA)"
	@scripts/java-libraries $(JAVA_LIBRARIES) $(JAVA)

$(JAVA)/hostel.jar: $(call java_sources,host/facade/core host/facade/servlet) $(FACADE_TOOLS) \
		$(JAVA)/libraries
	@echo "  JAVAC $@"
	@scripts/compile-facade $(JDK) $(JAVA) main

$(JAVA)/%/jasper/facade.jar: $(JASPER_SOURCES) $(JAVA)/hostel.jar
	@echo "  JAVAC $@"
	@scripts/compile-facade $(JDK) $(JAVA) $*

.PHONY: facade
facade: $(JAVA)/hostel.jar $(JASPER_JARS) $(BUILD)/java
all: facade

ifeq ($(abspath $(BUILD)),$(abspath build))
$(BUILD)/java: | $(JAVA)/libraries
else
$(BUILD)/java: | $(JAVA)/libraries
	@mkdir -p $(@D) && ln -sfnr $(JAVA) $@
endif
