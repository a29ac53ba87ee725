$(BUILD)/project/languages/node_tests.o: project/languages/node_reporter.cjs
