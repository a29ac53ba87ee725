$(BUILD)/prompts/prompts.o: $(wildcard prompts/*.md prompts/*.json)
