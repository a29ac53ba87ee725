# Installing and packaging.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*ASSAY_VERSION "\(.*\)"/\1/p' util/base.h)
INSTALL_ROOT = $(DESTDIR)$(PREFIX)

# What `assay generate` makes, and where each goes.
GENERATED := man:share/man/man1/assay.1 bash:share/bash-completion/completions/assay \
	zsh:share/zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)/_assay \
	fish:share/fish/vendor_completions.d/assay.fish

install: $(BUILD)/assay
	install -D -m 755 $< "$(INSTALL_ROOT)/bin/assay"
	install -D -m 644 -t "$(INSTALL_ROOT)/share/doc/assay" README.md LICENSE
	install -D -m 644 -t "$(INSTALL_ROOT)/share/doc/assay/docs" docs/*.md
	install -D -m 644 -t "$(INSTALL_ROOT)/share/doc/assay/docs/examples" docs/examples/*
	@for entry in $(GENERATED); do \
		$< generate $${entry%:*} >$(BUILD)/generated && \
		install -D -m 644 $(BUILD)/generated "$(INSTALL_ROOT)/$${entry#*:}" || exit; \
	done; rm $(BUILD)/generated

uninstall:
	rm -rf "$(INSTALL_ROOT)/bin/assay" "$(INSTALL_ROOT)/share/doc/assay"
	@for entry in $(GENERATED); do rm -f "$(INSTALL_ROOT)/$${entry#*:}"; done

deb: $(BUILD)/assay
	rm -rf $(BUILD)/deb
	$(MAKE) --no-print-directory install PREFIX=/usr DESTDIR=$(BUILD)/deb/root
	.ci/package $(BUILD)/deb $(VERSION) $(BUILD)

.PHONY: install uninstall deb
