#include "settings.h"

#include <cjson/cJSON.h>

int settings_port(const char *json)
{
	cJSON *settings = cJSON_Parse(json);
	double port = cJSON_GetNumberValue(cJSON_GetObjectItem(settings, "port"));

	cJSON_Delete(settings);
	return port >= 1 && port <= 65535 ? (int)port : -1;
}
