# Installing. The program finds its jars beside itself, so bin/ holds only a link to it.

.PHONY: install uninstall deb

PREFIX ?= /usr/local
INSTALL_ROOT = $(DESTDIR)$(PREFIX)

# Where each file of packaging/ goes, below the prefix.
INSTALLED := hostel.1:share/man/man1/hostel.1 \
	hostel.bash:share/bash-completion/completions/hostel \
	hostel.zsh:share/zsh/site-functions/_hostel \
	hostel.service:lib/systemd/system/hostel.service \
	hostel.sysusers:lib/sysusers.d/hostel.conf

install: all ## Install under PREFIX (/usr/local), and DESTDIR if given
	@echo "  INSTALL $(INSTALL_ROOT)"
	@rm -rf '$(INSTALL_ROOT)/lib/hostel'
	@install -Dm755 $(BUILD)/hostel '$(INSTALL_ROOT)/lib/hostel/hostel'
	@cd build && find java -name '*.jar' \
		-exec install -pDm644 {} '$(abspath $(INSTALL_ROOT))/lib/hostel/{}' \;
	@install -d '$(INSTALL_ROOT)/bin' && ln -sfn ../lib/hostel/hostel '$(INSTALL_ROOT)/bin/hostel'
	@set -e; for pair in $(INSTALLED); do \
		sed 's|@PREFIX@|$(PREFIX)|; s|@VERSION@|$(VERSION)|' "packaging/$${pair%:*}" | \
			install -Dm644 /dev/stdin "$(INSTALL_ROOT)/$${pair#*:}"; \
	done
	@install -Dm644 -t '$(INSTALL_ROOT)/share/doc/hostel' README.md CHANGELOG.md conf/hostel.yaml \
		packaging/copyright
	@install -Dm644 -t '$(INSTALL_ROOT)/share/doc/hostel/docs' $(wildcard docs/*.*)
	@[ -n '$(DESTDIR)' ] || [ '$(CLASS_CACHE)' = no ] || '$(PREFIX)/bin/hostel' cache-classes || true

uninstall: ## Remove what `make install` put there
	cd '$(INSTALL_ROOT)' && rm -rf bin/hostel lib/hostel share/doc/hostel \
		$(foreach pair,$(INSTALLED),$(lastword $(subst :, ,$(pair))))

deb: all ## Build a Debian package in build/
	@rm -rf $(BUILD)/deb
	@$(MAKE) install PREFIX=/usr DESTDIR=$(BUILD)/deb/debian/hostel
	@scripts/build-deb $(BUILD)/deb $(VERSION)
