$(BUILD)/project/environment/services.o: $(wildcard project/environment/services/*.sh)
