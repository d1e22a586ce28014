# Real frameworks and released WARs, all in one host. Outside `make test`, for the downloads.

.PHONY: compat compat-wars

COMPAT := $(BUILD)/compat
COMPAT_MAVEN = mvn --batch-mode --quiet -Dcompat.output=$(abspath $(COMPAT))
COMPAT_BUILT := $(patsubst tests/compat/apps/%/pom.xml,%,$(wildcard tests/compat/apps/*/pom.xml))

COMPAT_RELEASED := jolokia jolokia1 hawtio struts struts6 jspwiki fuseki
COMPAT_WAR_jolokia := org.jolokia:jolokia-agent-war-unsecured:2.6.0
COMPAT_WAR_jolokia1 := org.jolokia:jolokia-war-unsecured:1.7.2
COMPAT_WAR_hawtio := io.hawt:hawtio-default:5.3.0
COMPAT_WAR_struts := org.apache.struts:struts2-showcase:7.1.1
COMPAT_WAR_struts6 := org.apache.struts:struts2-showcase:6.1.2.1
COMPAT_WAR_jspwiki := org.apache.jspwiki:jspwiki-war:3.0.0
COMPAT_WAR_fuseki := org.apache.jena:jena-fuseki-war:5.6.0

$(COMPAT_BUILT:%=$(COMPAT)/%.war): $(COMPAT)/%.war: \
		$$(shell find tests/compat/apps/$$* tests/compat/apps/boot3/src/main/java -type f) | $(SETUP)
	@echo "  MVN   $@"
	@$(COMPAT_MAVEN) -Dmaven.test.skip -f tests/compat/apps/$*/pom.xml package
	@cp $(COMPAT)/maven/$*/$*.war $@

$(COMPAT_RELEASED:%=$(COMPAT)/%.war): $(COMPAT)/%.war: | $(SETUP)
	@echo "  MVN   $@"
	@$(COMPAT_MAVEN) org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy \
		-Dartifact=$(COMPAT_WAR_$*):war -DoutputDirectory=$(COMPAT)/maven/$*
	@mv $(COMPAT)/maven/$*/*.war $@

compat-wars: $(patsubst %,$(COMPAT)/%.war,$(COMPAT_BUILT) $(COMPAT_RELEASED))

compat: all compat-wars $$(VENV)/ready ## Exercise Spring Boot, Jersey, Faces and released WARs
	HOSTEL=$(abspath $(BUILD)/hostel) COMPAT_WARS=$(abspath $(COMPAT)) $(VENV)/bin/pytest tests/compat
