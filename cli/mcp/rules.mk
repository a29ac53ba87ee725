$(BUILD)/cli/mcp/tools.o: cli/mcp/tools.json
