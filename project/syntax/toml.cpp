#include "project/syntax/toml.h"

#include <cstdio>
#include <memory>
#include <sstream>
#include <toml++/toml.h>

using owned_json = std::unique_ptr<cJSON, decltype(&cJSON_Delete)>;

static cJSON *convert_scalar(const toml::node &node)
{
	if (const auto *text = node.as_string())
		return cJSON_CreateString(text->get().c_str());
	if (const auto *truth = node.as_boolean())
		return cJSON_CreateBool(truth->get());
	if (const auto *integer = node.as_integer())
		return cJSON_CreateNumber(static_cast<double>(integer->get()));
	if (const auto *real = node.as_floating_point())
		return std::isfinite(real->get()) ? cJSON_CreateNumber(real->get()) : cJSON_CreateNull();
	std::ostringstream moment;

	moment << toml::node_view<const toml::node>(node);
	return cJSON_CreateString(moment.str().c_str());
}

static cJSON *convert(const toml::node &node, int depth)
{
	if (node.is_value())
		return convert_scalar(node);
	if (depth == 0)
		throw toml::parse_error("it nests too deep", node.source());
	owned_json json(node.is_table() ? cJSON_CreateObject() : cJSON_CreateArray(), cJSON_Delete);

	if (const auto *table = node.as_table())
		for (const auto &[key, value] : *table)
			cJSON_AddItemToObject(json.get(), key.data(), convert(value, depth - 1));
	if (const auto *array = node.as_array())
		for (const auto &item : *array)
			cJSON_AddItemToArray(json.get(), convert(item, depth - 1));
	return json.release();
}

cJSON *toml_to_json(const char *text, size_t len, int depth, char *complaint, size_t room)
{
	try {
		return convert(toml::parse(std::string_view(text, len)), depth);
	} catch (const toml::parse_error &error) {
		std::snprintf(complaint, room, "line %u: %s", error.source().begin.line, error.what());
		return nullptr;
	}
}
