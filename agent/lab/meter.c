#include "agent/lab/meter.h"

struct meter *meter_open(struct lab *lab, const struct change *change)
{
	(void)lab;
	(void)change;
	return NULL;
}

void meter_release(struct meter **meter)
{
	*meter = NULL;
}

int meter_run(struct lab *lab, const struct trial *trial, struct sandbox_result *out, struct error *err)
{
	return lab_run(lab, trial, out, err);
}

void meter_to_json(cJSON *json, struct meter *meter)
{
	(void)json;
	(void)meter;
}

void meter_add_json(struct meter *meter, const cJSON *json)
{
	(void)json;
	(void)meter;
}
