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

/* Each is tried with keys of every common alphabet. */
/* clang-format off */
static const char *const spellings[] = {
	/* .env, shell, make and Docker */
	"API_TOKEN=%s", "export STRIPE_KEY='%s'", "PGPASSWORD=%s psql -h db", "JWT_SECRET_2=%s # old",
	"DB_PASS=\"${DB_PASS:-%s}\"", "DEPLOY_TOKEN ?= %s", "ENV API_KEY %s", "ARG NPM_TOKEN=%s",
	"      - MYSQL_PWD=%s", "login --password %s --user ann", "deploy --api-key=%s", "set -x API_KEY %s",
	"$env:API_KEY = \"%s\"", "curl -s -u ann:%s https://example.com", "mysql -u root -p%s shop",
	"docker login -u ann -p %s", "sshpass -p %s ssh host", "GITHUB_PAT=%s",
	/* YAML, JSON, TOML, INI and others */
	"  password: %s", "secret_key_base: %s", "  token: '%s'", "api-key: >-\n    %s",
	"- name: DB_PASSWORD\n  value: %s", "- key: API_KEY\n  value: \"%s\"", "{\"access_token\":\"%s\",\"a\":1}",
	"{\"name\": \"API_KEY\", \"value\": \"%s\"}", "\"body\": \"{\\\"password\\\": \\\"%s\\\"}\"",
	"api_keys = [\"%s\"]", "password      = %s", "spring.datasource.password=%s",
	"//registry.example.com/:_authToken=%s", "machine example.com login ann password %s", "requirepass %s",
	"variable \"db_password\" {\n  default = \"%s\"", "CREATE USER ann WITH PASSWORD '%s';",
	"CREATE USER ann IDENTIFIED BY '%s';",
	"password: &shared %s", "password:\n  %s", "psk=%s",
	/* XML */
	"<a:Password Type=\"text\">%s</a:Password>", "<data a:name=\"API_KEY\"\n  a:value=\"%s\"/>",
	"<password>%s</password>", "<ClientSecret><![CDATA[%s]]></ClientSecret>", "<db password=\"%s\"/>",
	"<add key=\"ApiKey\" value=\"%s\" />", "<string name=\"maps_key\">%s</string>",
	"<key>API_KEY</key>\n\t<string>%s</string>",
	/* URLs, connection strings and headers */
	"redis://:%s@cache:6379", "https://%s@example.com/a.git", "https://example.com/a?api_key=%s&page=2",
	"Server=db;User Id=sa;Password=%s;Encrypt=true", "AccountName=a;AccountKey=%s;Suffix=b",
	"\"ann:%s@tcp(db:3306)/shop\"", "X-Api-Key: %s", "Authorization: Token %s", "Authorization: %s",
	"-H 'PRIVATE-TOKEN: %s'", "Cookie: sessionid=%s; theme=dark", "req.Header.Set(\"X-Auth-Token\", \"%s\")",
	/* Programs */
	"API_KEY: Final[str] = \"%s\"", "os.getenv('API_KEY', '%s')", "env(\"SECRET_KEY\", default=\"%s\")",
	"os.getenv(\"TOKEN\") or \"%s\"", "SECRET = b'%s'", "API_KEY = (\n    \"%s\"\n)", "key = SecretStr(\"%s\")",
	"const apiKey: string = `%s`;", "const apiKey =\n  '%s';", "process.env.API_KEY ?? \"%s\"",
	"static TOKEN: &'static str = \"%s\";", "env::var(\"API_KEY\").unwrap_or(\"%s\")", "apiKey := \"%s\"",
	"var apiKey string = \"%s\"", "var jwtKey = []byte(\"%s\")", "#define WIFI_PASSWORD \"%s\"",
	"const char api_key[] = \"%s\";", "source.setPassword(\"%s\");", "val apiKey: String? = \"%s\"",
	"NSString *apiKey = @\"%s\";", "define('AUTH_SALT', '%s');", "'password' => '%s',",
	"ENV['API_KEY'] ||= '%s'", "api_key <- \"%s\"", "if token == \"%s\":",
	"api_key: str | None = Field(default=\"%s\")", "get(url, auth=(\"ann\", \"%s\"))", "token = \"\"\"%s\"\"\"",
	"string ApiKey { get; set; } = \"%s\";", "ENV.fetch(\"API_KEY\") { \"%s\" }", "std::string api_key{\"%s\"};",
	/* Arguments */
	"smtp.login(\"ann\", \"%s\")", "ftp.login(user(), '%s')", "new NetworkCredential(name, \"%s\")",
	"jwt.sign({ id: 1, role }, '%s', options)", "jwt.decode(body, \"%s\")", "createHmac('sha256', '%s')",
};
/* clang-format on */

TEST(hides_a_key_in_everyday_spellings)
{
	static const char *const alphabets[] = {ALNUM, ALNUM "_-", UPPER, "0123456789abcdef",
						"abcdefghijklmnopqrstuvwxyz0123456789"};
	uint64_t seed = 3;

	for (size_t i = 0; i < COUNT(spellings); i++) {
		for (size_t j = 0; j < COUNT(alphabets); j++) {
			AUTO_FREE char *secret = invent(&seed, alphabets[j], 32);
			AUTO_FREE char *text = xformat(spellings[i], secret);
			AUTO_FREE char *clean = redacted(text);
			AUTO_BUF wanted = {0};

			buf_puts(&wanted, text);
			redact_value(&wanted, span_of(secret));
			assert_string_equal(clean, buf_text(&wanted));
			assert_hidden(text, secret);
		}
	}
}

TEST(hides_passwords_that_people_choose)
{
	static const char *const formats[] = {
		"DB_PASSWORD=%s",	    "  POSTGRES_PASSWORD: %s", "  password: %s",
		"password = \"%s\"",	    "{\"password\": \"%s\"}",  "<password>%s</password>",
		"postgres://app:%s@db/app", "Uid=sa;Pwd=%s;",	       "get(\"DB_PASSWORD\", \"%s\")",
	};
	static const char *const passwords[] = {"hunter2", "Summer2024!", "P@ssw0rd", "Tr0ub4dor",
						"s3cr3t-pw-99"};

	for (size_t i = 0; i < COUNT(formats) * COUNT(passwords); i++) {
		const char *password = passwords[i % COUNT(passwords)];
		AUTO_FREE char *text = xformat(formats[i / COUNT(passwords)], password);

		assert_hidden(text, password + 2);
	}
	assert_hidden("password: 'my Wint3r!2031'", "Wint3r");
	assert_hidden("DB_PASSWORD=strong2031", "strong");
	assert_hidden("SMTP_PASS=hunter2", "hunter2");
	assert_hidden("DB_PASSWORD=sunshine", "sunshine");
	assert_hidden("password = 'correct-horse-battery'", "horse");
	assert_hidden("EMAIL_HOST_PASSWORD = 'qhzv tkwd mbxr pjfa'", "pjfa");
	assert_hidden("SECRET_KEY=k9#x(2q,w;7z)m4!vB8r", "vB8r");
}

TEST(hides_our_variables_unless_code_could_spell_them)
{
	static const char code[] = "import postgres; check(password, 'password123', development, 12345678)";
	AUTO_FREE char *clean = redacted(code);

	assert_string_equal(clean, code);
	assert_hidden("connect(Autumn2031)", "Autumn2031");
}

TEST(hides_a_distinctive_value_throughout_its_text)
{
	static const char *const common[] = {"sunshine", "hunter2", "admin12345", "build-2031-x",
					     "0123456789abcdef"};

	assert_hidden("open(Spring2047x)\npassword = 'Spring2047x'\n# was xSpring2047x2", "Spring2047x");
	for (size_t i = 0; i < COUNT(common); i++) {
		AUTO_FREE char *text = xformat("password = '%s'\nuse %s", common[i], common[i]);
		AUTO_FREE char *clean = redacted(text);

		assert_true(ends_with(clean, common[i]));
	}
}

/* The keys start alike, and one has the start of another inside it. */
TEST(hides_remembered_values_unless_the_model_wrote_them)
{
	AUTO_STRVEC values = {0};
	AUTO_BUF clean = {0};

	strvec_push_all(&values, STRINGS("zq81zq81Lm4x", "zq81zq77Rt2w"));
	secrets_remember(&values);
	strvec_push(&values, "1zq81Lm9Vb3k");
	secrets_remember(&values);
	EACH(value, &values) {
		AUTO_FREE char *text = xformat("zq81zq8%s zq81%s", *value, *value);

		assert_hidden(text, *value);
	}
	redact_except(&clean, span_of("got zq81zq77Rt2w"), span_of("echo zq81zq77Rt2w"));
	assert_string_equal(buf_text(&clean), "got zq81zq77Rt2w");
}

TEST(leaves_what_the_model_made_up)
{
	static const char original[] = "password = 'Summer2024!'\n";
	static const char edited[] = "login('Summer2024!')\nDB_PASS=Winter1999\nPWD=Spring1987\n" OUR_KEY;
	AUTO_FREE char *seen = redact_dup(original);
	AUTO_FREE char *written = xformat("%s Winter1999 " OUR_KEY, seen);
	AUTO_BUF clean = {0};

	redact_edited(&clean, span_of(edited), span_of(original), span_of(written));
	assert_non_null(strstr(buf_text(&clean), "Winter1999"));
	assert_null(strstr(buf_text(&clean), "Summer"));
	assert_null(strstr(buf_text(&clean), "Spring"));
	assert_null(strstr(buf_text(&clean), OUR_KEY));
}

TEST(restores_a_tag_for_what_is_no_longer_a_secret)
{
	static const char line[] = "SORT_KEY='created_at_2'";
	AUTO_BUF stored = {0};
	AUTO_BUF restored = {0};

	buf_puts(&stored, line);
	redact_value(&stored, span_of("created_at_2"));
	redact_restore(&restored, buf_span(&stored), span_of(line));
	assert_string_equal(buf_text(&restored), line);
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
		"nextPageToken = previousPageToken2",
		"def login(password: SecretStr, token: OAuth2AccessToken = None):",
		"  password: PasswordFieldV3Options;",
		"  password: string",
		"'password' => 'encrypted',",
		"'password' => 'nullable|string|max:64',",
		"password: 'min:12'",
		"errors = {password: 'too_short'}",
		"password: 'Use 8-64 characters, 2FA too!'",
		"secondPass = 'phase2'",
		"page.login(user, 'dashboard'); jwt.decode(body, 'HS256')",
		"  secret: Uint8Array;",
		"connect(user=user, password=password2)",
		"this.password = options.password || defaults.pw1;",
		"password = sha256(salt1 + text)",
		"privateKey = rsa2048PrivateKeyPem",
		"key = keys[i+1]",
		"END_TOKEN = 'RIGHT_BRACE_3'",
		"TOKEN = r'[A-Za-z_][A-Za-z0-9_]*'",
		"PARTITION_KEY=tenant:orders:v3",
		"STORAGE_KEY = 'app.settings.v12'",
		"cache_key = '3f786850e387550fdab836ed7e6dc881de23001b'",
		"ADD_ENCRYPTION_KEY = 0xc0506617",
		"PASSWORD_FIELD = 'password1'",
		"PASSWORD_MIN_LENGTH=12",
		"RESET_PASSWORD = 'account/reset'",
		"TOKEN_URL = 'https://example.com/oauth2/token'",
		"API_KEY_HEADER = 'X-Api-Key-V2'",
		"secret_name = 'prod/db/v2'",
		"private_key = 'certs/server2.pem'",
		"fields = ['password', 'password2']",
		"{\"password\": \"Kennwort\", \"token\": \"identifier\"}",
		"password: 'must be at least 8 characters'",
		"password = os.environ['DB_PASSWORD']",
		"url = \"?password=\"+pw1+\"&a=1\"",
		"  password: ${{ secrets.DB_PASSWORD_2 }}",
		"  password: \"{{ vault_pw2 }}\"",
		"  POSTGRES_PASSWORD: postgres",
		"API_KEY=your-api-key-here",
		"API_KEY=xxxxxxxxxxxxxxxxxxxx",
		"<input type=\"password\" name=\"password2\">",
		"<password>${env.PASSWORD}</password>",
		"Basic authentication uses base64; pass `strict=True` to check it",
		"f\"postgres://{user}:{password}@{host}/db\"",
		"'app/src/main/kotlin/com/example/billing/invoices/impl/v3/PdfMaker'",
		"'lib/src/main/java/org/example/shop/orders/service/impl/v3/Basket'",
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

/* AddressSanitizer makes these searches five times slower, which CI cannot spare. */
#ifdef __SANITIZE_ADDRESS__
#define LONG_LINE (128 * KIB)
#else
#define LONG_LINE MIB
#endif

/* Long lines that start a shape again and again. Quadratic work would not finish. */
TEST(searches_long_lines_to_their_end)
{
	static const char *const units[] = {"aB3x",	"sk-",	      "eyJaaaaaaaa-",
					    "token=a_", "_KEY=a1(",   "://a:",
					    "+",	" ",	      "PRIVATE KEY----- ",
					    "key",	"password=",  "pass ",
					    "curl ",	"token:\"",   "://a:@",
					    "login(",	"jwt.sign({", "pwd=Ab12!Ab12! "};

	for (size_t i = 0; i < COUNT(units); i++) {
		AUTO_BUF text = {0};

		while (text.len < LONG_LINE)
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
		cmocka_unit_test(hides_a_key_in_everyday_spellings),
		cmocka_unit_test(hides_passwords_that_people_choose),
		cmocka_unit_test(hides_our_variables_unless_code_could_spell_them),
		cmocka_unit_test(hides_a_distinctive_value_throughout_its_text),
		cmocka_unit_test(hides_remembered_values_unless_the_model_wrote_them),
		cmocka_unit_test(leaves_what_the_model_made_up),
		cmocka_unit_test(restores_a_tag_for_what_is_no_longer_a_secret),
		cmocka_unit_test(hides_every_line_of_a_private_key),
		cmocka_unit_test(leaves_code_and_hashes_alone),
		cmocka_unit_test(redacts_json_but_not_signed_blobs),
		cmocka_unit_test(searches_long_lines_to_their_end),
	};

	setenv("ASSAY_API_KEY", OUR_KEY, 1);
	setenv("PGPASSWORD", "Autumn2031", 1);
	setenv("POSTGRES_PASSWORD", "postgres", 1);
	setenv("DB_PASSWORD", "password", 1);
	setenv("ADMIN_PASSWORD", "password123", 1);
	setenv("APP_SECRET", "development", 1);
	setenv("PIN_PASSWORD", "12345678", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
