# The speed benchmark. PERF names the groups to run, if not all, and CLONES a folder of public projects.
# docs/measurements.md has the method.

PEER := @openai/codex@0.177.3

build/peer/ready: tests/perf/rules.mk
	npm install --prefix $(@D) --ignore-scripts --no-audit --no-fund --loglevel error $(PEER)
	touch $@

# One boot fetches the guest's kernel while there is still a network.
build/test-cache/assay/kernel: | $(BUILD)/assay
	rm -rf build/first-boot
	tests/demo/make-repository build/first-boot
	cd build/first-boot && XDG_CACHE_HOME="$(CURDIR)/build/test-cache" ../../$| sandbox --sandbox microvm -- true

# The first release, which the figures for public projects are compared with.
build/released/build/assay:
	mkdir -p build/released
	git archive 7659cb2 | tar -x -C build/released
	$(MAKE) -C build/released BUILD=build build/assay

# Bubblewrap only takes the network away here, and leaves a loopback of the run's own.
perf:
	@.ci/install
	@$(MAKE) --no-print-directory -s -j $$(nproc) $(BUILD)/assay build/test-cache/assay/kernel
	@$(MAKE) --no-print-directory -s build/peer/ready || true
	@CLONES= ASSAY_BINARY=$(BUILD)/assay PYTHONPATH=tests bwrap --dev-bind / / --unshare-net --die-with-parent \
		/usr/bin/python3 -B -m perf $(PERF)
ifdef CLONES
	@$(MAKE) --no-print-directory -s -j $$(nproc) build/released/build/assay
	@CLONES='$(CLONES)' ASSAY_BINARY=$(BUILD)/assay PYTHONPATH=tests /usr/bin/python3 -B -m perf $(PERF)
endif

.PHONY: perf
