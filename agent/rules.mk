# agent/change/survey.h and agent/change/stacks/survey.h both declare survey_release; this goes once one is renamed.
$(BUILD)/agent/change/stacks/%.o: CPPFLAGS += -Dsurvey_release=stack_survey_release
