$(BUILD)/cli/hook/script.o: cli/hook/pre-push.sh
