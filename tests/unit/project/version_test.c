#include "project/environment/version.h"
#include "tests/unit/test.h"

static void reads_each_spelling_of_a_range(void **state __attribute__((unused)))
{
	static const char *const rows[][3] = {
		{"python", "3.12", ">=3.12,<3.13"},
		{"python", "3.10.4", ">=3.10.4,<3.10.5"},
		{"python", " >= 3.9, != 3.10.*, < 4.0 ", ">=3.9,<3.10|>=3.11,<4"},
		{"python", ">3.8,<=3.12", ">=3.8.1,<3.13"},
		{"python", "~=3.11", ">=3.11,<4"},
		{"python", "~=3.11.2", ">=3.11.2,<3.12"},
		{"python", "==3.11.*", ">=3.11,<3.12"},
		{"python", "^3.9", ">=3.9,<4"},
		{"python", "~3.9 | ~3.11", ">=3.9,<3.10|>=3.11,<3.12"},
		{"python", ">=3.13.0rc1", ">=3.13"},
		{"python", "3.14-dev", ">=3.14,<3.15"},
		{"python", "cpython@3.12", ">=3.12,<3.13"},
		{"python", "pypy3.10", NULL},
		{"python", "../../other", NULL},
		{"python", "", NULL},
		{"nodejs", "v20.x", ">=20,<21"},
		{"nodejs", "20.x.x", ">=20,<21"},
		{"nodejs", ">=22 || ^18.17.0 || ^20", ">=18.17,<19|>=20,<21|>=22"},
		{"nodejs", ">18 <22", ">=19,<22"},
		{"nodejs", "16 - 20.1", ">=16,<20.2"},
		{"nodejs", "^0.10.3", ">=0.10.3,<0.11"},
		{"nodejs", "~18", ">=18,<19"},
		{"nodejs", "lts/Jod", ">=22,<23"},
		{"nodejs", "lts/unknown", NULL},
		{"nodejs", "*", ""},
		{"nodejs", "latest", ""},
		{"nodejs", "${{ matrix.node }}", NULL},
		{"nodejs", "20; reboot", NULL},
		{"nodejs", ">=99999999999999999999999", ">=999999"},
		{"go", "go1.22.3", ">=1.22.3,<1.22.4"},
		{"rust", "1.80.0-x86_64-unknown-linux-gnu", ">=1.80,<1.80.1"},
		{"rust", "nightly-2024-05-01", NULL},
		{"openjdk", "1.8", ">=8,<9"},
		{"openjdk", "openjdk64-17", ">=17,<18"},
		{"openjdk", "temurin-21.0.2+13.0.LTS", ">=21.0.2,<21.0.3"},
		{"openjdk", "[1.8,12),[17,)", ">=8,<12|>=17"},
		{"maven", "[3.9.1]", ">=3.9.1,<3.9.2"},
		{"maven", "[3.9", NULL},
		{"ruby", "~> 3.2", ">=3.2,<4"},
	};

	for (size_t i = 0; i < COUNT(rows); i++) {
		struct version_range range;
		AUTO_BUF printed = {0};

		if (range_parse(&range, rows[i][1], rows[i][0]))
			range_print(&printed, &range);
		else
			buf_puts(&printed, "no range");
		assert_string_equal(buf_text(&printed), rows[i][2] ? rows[i][2] : "no range");
	}
}

static void knows_that_an_old_node_is_not_the_supported_one(void **state __attribute__((unused)))
{
	struct version_range range;

	assert_true(range_parse(&range, "lts/*", "nodejs"));
	assert_false(range_has(&range, version_parse("20.19.0", "nodejs")));
	assert_true(range_has(&range, version_parse("500", "nodejs")));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(reads_each_spelling_of_a_range),
		cmocka_unit_test(knows_that_an_old_node_is_not_the_supported_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
