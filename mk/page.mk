# The admin page, which is built into the program.

$(BUILD)/obj/page.o: $(shell find host/admin/page) scripts/embed-files host/admin/assets.h | $(SETUP)
	@mkdir -p $(@D)
	@echo "  EMBED host/admin/page"
	@scripts/embed-files host/admin/page | $(CC) $(HOST_FLAGS) -x c -c - -o $@

$(BUILD)/hostel: $(BUILD)/obj/page.o
