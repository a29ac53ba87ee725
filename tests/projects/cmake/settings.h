#pragma once

/* The "port" of a JSON object, from 1 to 65535; otherwise -1. */
int settings_port(const char *json);
