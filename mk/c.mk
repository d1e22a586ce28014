# The loader library and the program.

LOADER_PACKAGES := glib-2.0 libzip libdeflate
HOST_PACKAGES := libmicrohttpd yaml-0.1 expat jansson gnutls hiredis libcrypt zlib

# Evaluated at first use, which is after set-up, and then remembered.
once = $(eval $1 := $2)$($1)
PACKAGE_CFLAGS = $(call once,PACKAGE_CFLAGS,$(patsubst -I%,-isystem %,\
	$(shell pkg-config --cflags $(LOADER_PACKAGES) $(HOST_PACKAGES))))
JNI_CFLAGS = $(call once,JNI_CFLAGS,-isystem $(JDK)/include -isystem $(JDK)/include/linux)
LOADER_LIBS = $(shell pkg-config --libs $(LOADER_PACKAGES)) -pthread -ldl -lm
HOST_LIBS = $(shell pkg-config --libs $(HOST_PACKAGES)) $(LOADER_LIBS)

WARNINGS := -Wall -Wextra -Werror -Wshadow -Wformat-security -Wstrict-prototypes -Wvla
C_FLAGS = -std=c17 -D_GNU_SOURCE -pthread $(WARNINGS) -Iinclude $(PACKAGE_CFLAGS)
LOADER_FLAGS = $(C_FLAGS) -Iloader
HOST_FLAGS = $(C_FLAGS) -Ihost $(JNI_CFLAGS) -DHOSTEL_VERSION='"$(VERSION)"'
TEST_FLAGS = $(HOST_FLAGS) -Iloader -Itests/unit
HARDENING := -fstack-protector-strong

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$1)
LOADER_SOURCES := $(sort $(shell find loader -name '*.c'))
HOST_SOURCES := $(sort $(shell find host -name '*.c' ! -path host/main.c))

$(BUILD)/obj/loader/%.o: AREA_FLAGS = $(LOADER_FLAGS)
$(BUILD)/obj/host/%.o: AREA_FLAGS = $(HOST_FLAGS)
$(BUILD)/obj/tests/%.o: AREA_FLAGS = $(TEST_FLAGS)

$(BUILD)/obj/%.o: %.c | $(SETUP)
	@mkdir -p $(@D)
	@echo "  CC    $<"
	@$(CC) $(AREA_FLAGS) $(HARDENING) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libhostel-loader.a: $(call objects,$(LOADER_SOURCES))
$(BUILD)/libhostel-host.a: $(call objects,$(HOST_SOURCES))
$(BUILD)/%.a:
	@rm -f $@ && $(AR) qcs $@ $^

# The JVM finds the built-in agent through the program's dynamic symbols.
$(BUILD)/hostel: $(call objects,host/main.c $(HOST_SOURCES)) $(BUILD)/libhostel-loader.a
	@echo "  LINK  $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed -Wl,--export-dynamic-symbol='Agent_*' \
		$^ $(HOST_LIBS) -o $@

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
