# `make` builds build/hostel; `make help` lists the rest. Each topic has its rules in mk/.

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g

.DEFAULT_GOAL := all
MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += --jobs=$(shell nproc)
endif
.DELETE_ON_ERROR:
.SECONDEXPANSION:
.PHONY: all run clean help

# The JDK that builds: JAVA_HOME, else the javac on PATH. Late, since set-up may install it.
JDK = $(or $(JAVA_HOME),$(patsubst %/bin/javac,%,$(realpath $(shell command -v javac))))

# Everything that is built waits for this, so that a fresh machine gets its packages first.
SETUP := $(BUILD)/setup/build

# Python tools for the tests and linters.
VENV := build/venv

$(BUILD)/setup/%: scripts/setup
	@scripts/setup $*
	@mkdir -p $(@D) && touch $@
.PRECIOUS: $(BUILD)/setup/%

include mk/c.mk
include $(filter-out mk/c.mk,$(sort $(wildcard mk/*.mk)))

all: $(BUILD)/hostel ## Build the host

clean: ## Remove all that was built
	rm -rf $(BUILD)

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.* ## \(.*\)/\1|\2/p' $(MAKEFILE_LIST) | sort |\
		awk -F '|' '{ printf "%-16s %s\n", $$1, $$2 }'
