$(BUILD)/project/languages/node_tests.o: project/languages/node_reporter.cjs
$(BUILD)/project/languages/go_coverage.o: project/languages/go_coverage.sh project/languages/go_coverage_wrapper.sh
$(BUILD)/project/languages/node_coverage.o: project/languages/node_coverage.sh project/languages/node_coverage.cjs
$(BUILD)/project/languages/python_coverage.o: project/languages/python_coverage.sh project/languages/python_coverage.py
$(BUILD)/project/languages/node_affected.o: project/languages/node_types.cjs
$(BUILD)/project/languages/python_bytecode.o: $(addprefix project/languages/python_bytecode,.py _loader.py)
$(BUILD)/project/environment/conda.o: project/environment/conda.sh

# Debian has no TOML parser in C, so one file is C++.
CXX_LANGUAGE = -std=c++17 -I. $(filter-out %-prototypes,$(WARNINGS)) $(shell pkg-config --cflags tomlplusplus)

$(BUILD)/%.o: %.cpp
	@mkdir -p $(@D)
	@echo "CXX $<"
	@$(CXX) $(CXX_LANGUAGE) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<
