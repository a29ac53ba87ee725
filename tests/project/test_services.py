"""Real servers in the real sandbox, declared only in the ways that projects declare them for themselves."""

import glob
import shutil

import pytest
from support.model import call, finish, v4a
from support.slow import slow

DEBIAN_PATH = "/usr/bin:/usr/sbin"
needs_postgres = pytest.mark.skipif(
    not glob.glob("/usr/lib/postgresql/*/bin/postgres"), reason="PostgreSQL is not installed"
)


def needs(program):
    return pytest.mark.skipif(
        not shutil.which(program, path=DEBIAN_PATH), reason=f"{program} is not installed"
    )


def workflow(image, env="{}", port=None):
    ports = f"['{port}']" if port else "[]"
    store = f"{{image: {image}, env: {env}, ports: {ports}}}"
    job = f"test: {{services: {{store: {store}}}, steps: [{{run: make test}}]}}"
    return {".github/workflows/ci.yml": f"on: push\njobs:\n  {job}\n"}


COMPOSE = """\
services:
  db:
    image: postgres
    environment:
      POSTGRES_USER: o'neil
      POSTGRES_PASSWORD: ${DB_PASSWORD:-p'w $$(x)}
      POSTGRES_DB: shop
    ports: ["5544:5432"]
    volumes: ["./schema:/docker-entrypoint-initdb.d:ro"]
"""
ORDERS = """\
import os, subprocess

def query(sql):
    return subprocess.check_output(["psql", os.environ["DATABASE_URL"], "-qAtc", sql], text=True).split()

def large():
    return query("SELECT id FROM orders WHERE total >= 100 ORDER BY id")
"""
TEST = """\
import unittest, orders

class T(unittest.TestCase):
    def test(self):
        self.assertEqual({})
"""
SHOP = {
    "compose.yml": COMPOSE,
    ".env.example": "DATABASE_URL=postgresql://o%27neil:p%27w%20%24(x)@localhost:5544/shop\n",
    "schema/1.sql": "CREATE TABLE orders (id int, total int); INSERT INTO orders VALUES (1, 100), (2, 5);",
    "api/pyproject.toml": "[project]\nname = 'api'\n",
    "api/orders.py": ORDERS,
    "api/test_orders.py": TEST.format(
        "orders.query('DELETE FROM orders WHERE id = 2 RETURNING total'), ['5']"
    ),
    "web/package.json": '{"type": "module", "scripts": {"test": "node --test"}}',
    "web/price.js": "export const price = 1;\n",
    "web/price.test.js": "import test from 'node:test';\nimport './price.js';\ntest('loads', () => {});\n",
}


@needs_postgres
def test_a_wrong_query_is_confirmed_and_patched(assay, repo, model):
    repo.branch(SHOP, {"api/orders.py": ORDERS.replace(">=", ">")})
    right = ORDERS.splitlines()[-1]
    finding = call(
        "submit_finding",
        title="An order of exactly 100 is left out",
        severity="high",
        path="api/orders.py",
        line=7,
        explanation="The comparison is strict.",
        expected_because="Base counts it.",
        test_files=[{"path": "api/test_proof.py", "content": TEST.format("orders.large(), ['1']")}],
        test_command="cd api && python3 -m unittest test_proof",
        failure_text="[] != ['1']",
        fix=v4a("api/orders.py", "-" + right.replace(">=", ">"), "+" + right),
    )
    model.script([finding, finish()])

    report = assay.review(status=1)

    [found] = report["findings"]
    assert (report["status"], found["verdict"]) == ("complete", "confirmed")
    assert [run["exit"] for run in found["runs"] if run["gate"] == "suite"] == [0]
    assert "PostgreSQL is running at 127.0.0.1:5544 (see $DATABASE_URL)" in model.brief()
    assay("apply", repo.run_folder(report) / "fix.v4a", status=0)
    assert repo.read("api/orders.py") == ORDERS


@needs_postgres
def test_a_front_end_starts_no_database(assay, repo, tmp_path):
    check = "if (process.env.DATABASE_URL) throw new Error('a database');\n"
    test = SHOP["web/price.test.js"] + check
    repo.branch({**SHOP, "web/price.test.js": test}, {"web/price.js": "export const price = 2;\n"})

    report = assay.review("--no-model", status=0)

    assert (report["tests"]["passed"], report["tests"]["failed"]) == (1, 0)
    assert not list(tmp_path.glob("cache/assay/layers/*/*/home"))


@needs_postgres
def test_two_projects_share_a_port_and_keep_their_own_data(assay, repo):
    def project(name):
        return {
            f"{name}/pyproject.toml": f"[project]\nname = '{name}'\n",
            f"{name}/a.py": "COMMAND = 'psql'\n",
            f"{name}/compose.yml": "services: {db: {image: postgres,\n"
            "  volumes: ['./a.sql:/docker-entrypoint-initdb.d/a.sql'],\n"
            f"  environment: {{POSTGRES_PASSWORD: {name}, POSTGRES_DB: {name}}}}}}}",
            f"{name}/a.sql": f"CREATE TABLE t AS SELECT '{name}';",
        }

    repo.branch({**project("one"), **project("two")}, {"one/b.py": "", "two/b.py": ""})
    read = "for n in one two; do psql postgres://postgres:$n@db/$n -Atc 'TABLE t'; done"

    assert assay("sandbox", "--", "bash", "-c", read, status=0).stdout == "one\ntwo\n"


@needs_postgres
@slow
def test_an_edit_to_the_schema_makes_the_data_anew(assay, repo):
    base = {**SHOP, "schema/2.sh": "cat /only/in/the/image\n"}
    repo.branch(base, {"schema/1.sql": SHOP["schema/1.sql"].replace("total", "cents")})
    assert assay.review("--no-model", status=1)["suite_state"] == "broken"


def redis(*commands):
    """A shell command that sends them, and prints the answers."""
    lines = "".join(f"{command}\\r\\n" for command in (*commands, "QUIT"))
    return f"exec 3<>/dev/tcp/store/7001 && printf '{lines}' >&3 && tr -d '\\r' <&3"


REDIS = {**workflow("redis", port="7001:6379"), "a.py": ""}


@needs("redis-server")
def test_every_command_starts_from_the_data_of_set_up(assay, repo, model):
    repo.branch(REDIS, {"a.py": "A = 1\n"})
    model.script(*[[call("shell", command=redis("INCR visits"))]] * 2, [finish()])

    assay.review("--setup", redis("SET visits 41"), "--test", "true", status=0)

    assert [":42" in answer for answer in model.answers()] == [True, True]


@needs("redis-server")
def test_a_server_that_cannot_start_is_not_the_fault_of_the_change(assay, repo):
    repo.branch(REDIS, {"a.py": "A = 1\n"})
    spoil = "trap - EXIT; for data in ~/.services/*/data; do echo REDIS9999 >$data/dump.rdb; done"

    done = assay("sandbox", "--setup", spoil, "--", "echo", "ran", status=127)

    assert "Redis could not start" in done.stdout and "RDB format version 9999" in done.stdout
    assert "\nran" not in done.stdout


@needs("mariadbd")
def test_mariadb_has_the_declared_accounts(assay, repo):
    env = '{MYSQL_USER: u, MYSQL_PASSWORD: "it\'s", MYSQL_DATABASE: a-b, MYSQL_ROOT_PASSWORD: r}'
    repo.branch(workflow("mariadb", env, "3307:3306"), {"a.py": ""})
    logins = """
        mariadb -N -h store -P 3307 -u u "-pit's" a-b -e 'SELECT DATABASE()'
        mariadb -N -u root -pr -e 'SELECT 2'
        mariadb -u u -pwrong 2>&1 | grep -o 'Access denied'
    """

    assert assay("sandbox", "--", "bash", "-c", logins, status=0).stdout == "a-b\n2\nAccess denied\n"


def test_a_service_that_assay_lacks_is_named(assay, repo):
    test = "import unittest\nclass T(unittest.TestCase):\n    def test(self): pass\n"
    repo.branch({**workflow("mongo"), "test_a.py": test}, {"a.py": ""})

    done = assay("review", "--no-model", status=0)

    assert "asks for the service MongoDB, which assay cannot start" in done.stdout + done.stderr


@needs("redis-server")
def test_a_service_in_the_settings_takes_its_login_from_their_variables(assay, repo):
    settings = '[project "."]\n\tservice = redis\n\tenv = CACHE=redis://:s3cret@store:7001/0\n'
    repo.branch({".assay": settings, "a.py": ""}, {"a.py": "A = 1\n"})

    done = assay("sandbox", "--", "bash", "-c", "echo ${CACHE#*@}; " + redis("PING", "AUTH s3cret"), status=0)

    assert done.stdout == "store:7001/0\n-NOAUTH Authentication required.\n+OK\n+OK\n"


@pytest.mark.parametrize(
    ("old", "new", "repeats"),
    [("A: a, B: b", "B: b, A: a", False), ("make test", "make -j2 test", False), ("A: a", "A: c", True)],
)
def test_only_a_changed_fact_repeats_set_up(assay, repo, old, new, repeats):
    path, text = ".github/workflows/ci.yml", "jobs: {test: {env: {A: a, B: b}, steps: [{run: make test}]}}"
    repo.branch({path: text, "a.py": ""}, {"a.py": "A = 1\n"})
    command = ("sandbox", "--setup", "cp /proc/sys/kernel/random/uuid ~/id", "--", "bash", "-c", "cat ~/id")
    first = assay(*command, status=0).stdout

    repo.commit({path: text.replace(old, new)})

    assert (assay(*command, status=0).stdout != first) == repeats


@needs("mariadbd")
def test_head_gets_the_data_of_its_own_migrations(assay, repo):
    repo.branch({**workflow("mariadb"), "migrations/1.sql": "CREATE DATABASE one;\n"}, {"a.py": ""})
    repo.commit({"migrations/2.sql": "CREATE DATABASE two;\n"})
    setup = "cat migrations/* | mariadb -u root"

    assay("sandbox", "--setup", setup, "--", "mariadb", "-u", "root", "two", "-e", "", status=0)
