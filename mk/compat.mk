# Real frameworks and released WARs, all in one host. Outside `make test`, for the downloads.

.PHONY: compat compat-wars

COMPAT := build/compat
COMPAT_MAVEN = scripts/maven -Dcompat.output=$(abspath $(COMPAT))
COMPAT_BUILT := $(patsubst tests/compat/apps/%/pom.xml,%,$(wildcard tests/compat/apps/*/pom.xml))

# Solr takes its logging from the host's lib folder.
COMPAT_RELEASED := jolokia.war hawtio.war solr.war slf4j-api.jar slf4j-jdk14.jar jcl-over-slf4j.jar
COMPAT_jolokia.war := org.jolokia:jolokia-war-unsecured:1.7.2:war
COMPAT_hawtio.war := io.hawt:hawtio-default:2.17.7:war
COMPAT_solr.war := org.apache.solr:solr:4.10.4:war
COMPAT_slf4j-api.jar := org.slf4j:slf4j-api:1.7.36
COMPAT_slf4j-jdk14.jar := org.slf4j:slf4j-jdk14:1.7.36
COMPAT_jcl-over-slf4j.jar := org.slf4j:jcl-over-slf4j:1.7.36

$(COMPAT_BUILT:%=$(COMPAT)/%.war): $(COMPAT)/%.war: \
		$$(shell find tests/compat/apps/$$* tests/compat/apps/boot3/src/main/java -type f) | $(SETUP)
	@echo "  MVN   $@"
	@$(COMPAT_MAVEN) -Dmaven.test.skip -f tests/compat/apps/$*/pom.xml package
	@cp $(COMPAT)/maven/$*/$*.war $@

$(COMPAT_RELEASED:%=$(COMPAT)/%): $(COMPAT)/%: | $(SETUP)
	@echo "  MVN   $@"
	@$(COMPAT_MAVEN) org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy \
		-Dartifact=$(COMPAT_$*) -DoutputDirectory=$(COMPAT)/maven/$*
	@mv $(COMPAT)/maven/$*/* $@

compat-wars: $(COMPAT_BUILT:%=$(COMPAT)/%.war) $(COMPAT_RELEASED:%=$(COMPAT)/%)

compat: all compat-wars $$(VENV)/ready ## Exercise Spring Boot, Jersey, Faces and released WARs
	HOSTEL=$(abspath $(BUILD)/hostel) COMPAT_WARS=$(abspath $(COMPAT)) $(VENV)/bin/pytest tests/compat
