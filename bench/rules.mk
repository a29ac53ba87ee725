# The built-in cases, as an archive whose bytes depend on nothing but their names and contents.

CASE_LITTER := __pycache__ build node_modules .pytest_cache *.pyc *.o *.a *.orig *.rej *~
CASE_PATHS := $(shell find bench/cases bench/real \( $(foreach name,$(CASE_LITTER),-name '$(name)' -o) -false \) -prune -o -print)

$(BUILD)/bench/cases.tar.gz: $(CASE_PATHS) bench/rules.mk
	@mkdir -p $(@D)
	@echo "TAR $@"
	@tar --create --file $@ --use-compress-program 'gzip -9n' --format=gnu --sort=name --mtime=@0 \
		--owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX,a-s --hard-dereference \
		$(CASE_LITTER:%=--exclude='%') --directory bench cases real

$(BUILD)/bench/builtin.o: $(BUILD)/bench/cases.tar.gz
$(BUILD)/bench/baseline.o: prompts/diff-only.md prompts/diff-only.json
$(BUILD)/bench/report/page.o: bench/report/page.css

# Make must not think that it could build a case's file from its neighbours.
$(CASE_PATHS): ;
