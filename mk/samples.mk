# The sample apps, and `make run`, which serves them with this folder as the base.

.PHONY: samples

SAMPLES := build/samples
SAMPLE_FILES := $(addprefix $(SAMPLES)/base/,\
	lib/greeter-1.5.jar $(foreach app,ROOT shop blog wiki,webapps/$(app).war))
SAMPLE_JAVAC = $(JDK)/bin/javac -J-XX:TieredStopAtLevel=1 --release 17 -Xlint:all -Werror
SAMPLE_JAR = $(JDK)/bin/jar -J-XX:TieredStopAtLevel=1

$(SAMPLES)/greeter-%.jar: samples/greeter-$$(basename $$*)/greeter/Greeter.java | $(SETUP)
	@echo "  JAR   $@"
	@$(SAMPLE_JAVAC) -d $(basename $@) $<
	@printf 'Implementation-Title: greeter\nImplementation-Version: $*\n' > $(basename $@).mf
	@$(SAMPLE_JAR) cfm $@ $(basename $@).mf -C $(basename $@) .

$(SAMPLES)/base/lib/%.jar: $(SAMPLES)/%.jar
	@mkdir -p $(@D) && cp $< $@

# $(call sample_app,NAME,PAGE CLASS,GREETER VERSION,whether the WAR holds it)
define sample_app
$(SAMPLES)/base/webapps/$1.war: $(SAMPLES)/greeter-$3.jar samples/samples.css \
		samples/apps/sample/$2.java samples/apps/sample/LibraryPage.java | $(JAVA)/libraries
	@echo "  WAR   $$@"
	@rm -rf $(SAMPLES)/$1 && mkdir -p $(SAMPLES)/$1/WEB-INF/lib $$(@D)
	@$$(SAMPLE_JAVAC) -cp $$<:$(JAVA)/jakarta/servlet-api.jar -d $(SAMPLES)/$1/WEB-INF/classes \
		$$(filter %.java,$$^)
	@$(if $4,cp $$< $(SAMPLES)/$1/WEB-INF/lib/)
	@$$(SAMPLE_JAR) cf $$@ -C $(SAMPLES)/$1 . -C samples samples.css
endef
$(eval $(call sample_app,shop,Greeter1Page,1.0,bundled))
$(eval $(call sample_app,blog,Greeter2Page,2.0,bundled))
$(eval $(call sample_app,wiki,Greeter1Page,1.5,))

$(SAMPLES)/base/webapps/ROOT.war: samples/ROOT/index.html samples/samples.css | $(SETUP)
	@echo "  WAR   $@"
	@mkdir -p $(@D) && $(SAMPLE_JAR) cf $@ -C samples/ROOT . -C samples samples.css

samples: $(SAMPLE_FILES)
test-system: samples

# A sample never replaces a file of the user's that has its name.
run: all samples ## Build, and serve the sample apps
	@cd $(SAMPLES)/base && for file in */*; do \
		test -e $(CURDIR)/$$file -o -e $(CURDIR)/$${file%.war} || install -Dm644 $$file $(CURDIR)/$$file; \
	done
	@exec $(BUILD)/hostel serve $(ARGS)
