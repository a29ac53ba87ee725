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

bool meter_add_json(struct meter *meter, const cJSON *json)
{
	(void)json;
	return !meter;
}

void meter_distrust(struct meter *meter, const struct project *project)
{
	(void)meter;
	(void)project;
}

void meter_result(struct coverage *out, struct meter *meter)
{
	(void)out;
	(void)meter;
}

bool meter_describe(struct buf *out, struct meter *meter)
{
	(void)out;
	(void)meter;
	return false;
}
