/* Secrets are made up at run time, so that no scanner finds one in this file. */
#include "tests/unit/fixture.h"
#include "util/redact.h"

#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define ALNUM UPPER "abcdefghijklmnopqrstuvwxyz"
#define BASE64 ALNUM "+/"
#define OUR_KEY "plain words with no shape"

static char *invent(uint64_t *seed, const char *alphabet, size_t len)
{
	char *text = xalloc(len + 1, 1);

	for (size_t i = 0; i < len; i++)
		text[i] = alphabet[roll(seed, strlen(alphabet))];
	text[len / 2] = '7';
	return text;
}

/* Also checks that a second redaction changes nothing, and that the first can be undone. */
static char *redacted(const char *text)
{
	char *once = redact_dup(text);
	AUTO_FREE char *twice = redact_dup(once);
	AUTO_BUF restored = {0};

	assert_string_equal(twice, once);
	redact_restore(&restored, span_of(once), span_of(text));
	assert_string_equal(buf_text(&restored), text);
	return once;
}

static char *with_margin(const char *text, const char *margin)
{
	struct buf out = {0};

	for (struct span rest = span_of(text), line; span_next(&rest, '\n', &line);)
		buf_printf(&out, "%s%.*s\n", margin, SPAN_ARGS(line));
	return buf_take(&out);
}

/* The secret is gone, and the tags are the same however a diff or a listing shows the lines. */
static void assert_hidden(const char *text, const char *secret)
{
	static const char *const margins[] = {"", "+", "-", " ", "  12 +", "12 -", "12\t", "12: ", "12|+"};
	AUTO_FREE char *file = redacted(text);

	if (strstr(file, secret))
		fail_msg("%s is still in\n%s", secret, file);
	for (size_t i = 0; i < COUNT(margins); i++) {
		AUTO_FREE char *shown = with_margin(text, margins[i]);
		AUTO_FREE char *got = redacted(shown);
		AUTO_FREE char *wanted = with_margin(file, margins[i]);

		assert_string_equal(got, wanted);
	}
}

TEST(hides_keys_tokens_and_passwords)
{
	static const struct {
		const char *format, *alphabet;
		size_t len;
	} rows[] = {
		{"sk-or-v1-%s", "0123456789abcdef", 64},
		{"client = OpenAI('sk-proj-%s')", ALNUM "_-", 120},
		{"caf\xe9 sk-ant-api03-%s \xe9\r", ALNUM "_-", 95},
		{"\"log\": \"line\\nghp_%s\"", ALNUM, 36},
		{"github_pat_%s", ALNUM "_", 82},
		{"id = AKIA%s", UPPER, 16},
		{"aws_secret_access_key = %s", BASE64, 40},
		{"export AWS_SECRET_ACCESS_KEY=%s\r", BASE64, 40},
		{"key=AIza%s", ALNUM, 35},
		{"xoxb-%s", ALNUM "-", 50},
		{"sk_live_%s", ALNUM, 24},
		{"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.%s", ALNUM, 43},
		{"Authorization: Bearer %s", ALNUM, 40},
		{"postgres://app:%s@db:5432/app", ALNUM, 12},
		{"DB_PASSWORD=%s", ALNUM "!#", 10},
		{"MAILER_KEY=\"%s\"\r", ALNUM, 20},
		{"SECRET_KEY = 'django-%s'", ALNUM "$()!@", 50},
		{"{\"apiKey\": \"%s\"}", ALNUM, 32},
		{"config['password'] = '%s'", ALNUM, 14},
		{"  client_secret: %s", ALNUM, 32},
		{"\"-----BEGIN PRIVATE"
		 " KEY-----\\n%s\\n-----END PRIVATE KEY-----\\n\"",
		 BASE64, 64},
	};
	uint64_t seed = 1;

	for (size_t i = 0; i < 10 * COUNT(rows); i++) {
		AUTO_FREE char *secret = invent(&seed, rows[i / 10].alphabet, rows[i / 10].len);
		AUTO_FREE char *line = xformat(rows[i / 10].format, secret);

		assert_hidden(line, secret);
	}
	assert_hidden("said " OUR_KEY ".", OUR_KEY);
}

TEST(hides_every_line_of_a_private_key)
{
	static const char *const layouts[] = {"%s\n", "%s\r\n", "    %s\n", "\t\"%s\\n\" +\n"};
	uint64_t seed = 2;

	for (size_t round = 0; round < 200; round++) {
		const char *layout = layouts[round % COUNT(layouts)];
		size_t width = 64 + 6 * (round % 3);
		AUTO_STRVEC body = {0};
		AUTO_BUF key = {0};
		AUTO_BUF excerpt = {0};

		buf_printf(&key, layout,
			   "-----BEGIN RSA PRIVATE"
			   " KEY-----");
		for (size_t i = 0; i < 4; i++) {
			strvec_adopt(&body, invent(&seed, BASE64, i < 3 ? width : 28 + 4 * roll(&seed, 8)));
			buf_printf(&key, layout, body.items[i]);
			if (i > 0 && (i < 3 || !strchr(layout, '"')))
				buf_printf(&excerpt, layout, body.items[i]);
		}
		buf_printf(&key, layout, "-----END RSA PRIVATE KEY-----");
		EACH(line, &body) {
			assert_hidden(buf_text(&key), *line);
			assert_hidden(buf_text(&excerpt), *line);
		}
	}
}

TEST(leaves_code_and_hashes_alone)
{
	static const char *const lines[] = {
		"token = tokenizer.next_token_v2(stream)",
		"password = request.form['password1']",
		"api_key=settings.OPENAI_API_KEY_V2",
		"secret = base64_encoded_value_2",
		"TOKEN=${GITHUB_TOKEN_V2}",
		"SSH_KEY=/home/user1/.ssh/id_ed25519",
		"postgres://app:${DB_PASSWORD}@db/app",
		"https://example.com:8080/a@b",
		"import sklearn; task-runner-for-python3-projects",
		"commit 3f786850e387550fdab836ed7e6dc881de23001b",
		"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
		"\"integrity\": \"sha384-oqVuAfXRKap7fdgcCY5uykM6+R9GqQ8K/uxy9rx7HNQlGYl1kPzQho1wx4JwY8wC\"",
		"golang.org/x/text v0.3.0 h1:g61tztE5qeGQ89tm6NTjjM9VPIm088od1l6aSorWRWg=",
		"ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/'",
	};

	for (size_t i = 0; i < COUNT(lines); i++) {
		AUTO_FREE char *clean = redacted(lines[i]);

		assert_string_equal(clean, lines[i]);
	}
}

TEST(redacts_json_but_not_signed_blobs)
{
	AUTO_JSON *json = cJSON_CreateObject();

	json_add_text(json, "encrypted_content", OUR_KEY);
	json_add_text(json_add_array(json, "list"), NULL, OUR_KEY);
	redact_json(json);
	assert_string_equal(json_text(json, "encrypted_content"), OUR_KEY);
	assert_true(starts_with(json_get(json, "list")->child->valuestring, REDACTED_MARK));
}

/* Lines of 1 MiB that start a shape again and again. Quadratic work would not finish. */
TEST(searches_long_lines_to_their_end)
{
	static const char *const units[] = {"aB3x",	"sk-",	    "eyJaaaaaaaa-",
					    "token=a_", "_KEY=a1(", "://a:",
					    "+",	" ",	    "PRIVATE KEY----- "};

	for (size_t i = 0; i < COUNT(units); i++) {
		AUTO_BUF text = {0};

		while (text.len < MIB)
			buf_puts(&text, units[i]);
		buf_puts(&text, "\n" OUR_KEY " end");
		AUTO_FREE char *clean = redact_dup(buf_text(&text));

		assert_true(ends_with(clean, "] end"));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(hides_keys_tokens_and_passwords),
		cmocka_unit_test(hides_every_line_of_a_private_key),
		cmocka_unit_test(leaves_code_and_hashes_alone),
		cmocka_unit_test(redacts_json_but_not_signed_blobs),
		cmocka_unit_test(searches_long_lines_to_their_end),
	};

	setenv("ASSAY_API_KEY", OUR_KEY, 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
