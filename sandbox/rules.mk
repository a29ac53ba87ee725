# The guest is a static program of its own. It runs where there are no sanitizers and no profile files,
# so every variant of assay embeds the same build of it.

GUEST_SOURCES := $(wildcard sandbox/guest/*.c) $(addprefix sandbox/,duplex.c frame.c pack.c protocol.c relay.c wire.c) \
	$(addprefix util/,base.c buf.c edits.c error.c file.c halt.c path.c span.c strvec.c walk.c)

$(BUILD)/guest/%.o: %.c
	@mkdir -p $(@D)
	@echo "CC $< (guest)"
	@$(CC) $(LANGUAGE) -O2 -fstack-protector-strong -ffunction-sections -MMD -MP -c -o $@ $<

$(BUILD)/guest/init: $(GUEST_SOURCES:%.c=$(BUILD)/guest/%.o)
	@echo "LD $@"
	@$(CC) -static -s -Wl,--gc-sections -o $@ $^ -lm

$(BUILD)/sandbox/program.o: $(BUILD)/guest/init
