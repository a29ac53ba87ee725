#include "settings.h"

int main(void)
{
	return settings_port("{\"port\": 80}") != 80 || settings_port("{}") != -1;
}
