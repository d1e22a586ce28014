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

$(JAVA)/libraries: host/facade/pom.xml scripts/java-libraries \
		host/facade/tools/DeferMessages.java | $(SETUP)
	@echo "  FETCH $(JAVA)"
	@scripts/java-libraries $(JAVA_LIBRARIES) $(JAVA) $(JDK)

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

# The facade's class-data archive only saves time, so the build goes on without it.
# CLASS_CACHE=no skips it, as for a package that makes it on installation.
ifneq ($(CLASS_CACHE),no)
all: $(JAVA)/class-cache.made
endif

$(JAVA)/class-cache.made: $(JAVA)/hostel.jar | $(BUILD)/hostel $(BUILD)/java
	@echo "  CACHE $(JAVA)/class-cache"
	@JAVA_HOME=$(JDK) $(BUILD)/hostel cache-classes || echo "hostel will start a little slower."
	@touch $@
