"""Whole reviews through a real LiteLLM proxy on loopback, in front of a scripted Anthropic.

LiteLLM is large, so this runs only on request:

    python3 -m venv /tmp/litellm && /tmp/litellm/bin/pip install 'litellm[proxy]'
    ASSAY_LITELLM=/tmp/litellm/bin/litellm build/venv/bin/pytest tests/llm/test_litellm.py
"""

import contextlib
import json
import os
import socket
import subprocess
import time

import pytest
from support.faults import PATIENCE
from support.model import call, finish
from support.network import DEAD_URL
from support.protocols import MessagesModel
from support.shop import finding

PROGRAM = os.environ.get("ASSAY_LITELLM")
MODEL = "claude-sonnet-5-5"
KEY = "sk-made-up-for-this-proxy"

# It would otherwise fetch its tables from GitHub. The dead proxy stops whatever else it may want to send.
OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_LOCAL_AUTOROUTER_PRESETS": "True",
    "LITELLM_LOCAL_BLOG_POSTS": "True",
    "LITELLM_LOCAL_POLICY_TEMPLATES": "True",
    "LITELLM_TELEMETRY_DISABLED": "True",
    "LITELLM_MODE": "PRODUCTION",
    "http_proxy": DEAD_URL,
    "https_proxy": DEAD_URL,
    "no_proxy": "127.0.0.1",
}

pytestmark = pytest.mark.skipif(not PROGRAM, reason="ASSAY_LITELLM does not name the litellm program")


def wait_for(port, process, log):
    end = time.monotonic() + PATIENCE
    while True:
        assert process.poll() is None and time.monotonic() < end, log.read_text()
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.2)


@pytest.fixture(scope="module")
def upstream():
    with contextlib.closing(MessagesModel()) as model:
        yield model


@pytest.fixture(scope="module")
def proxy(upstream, tmp_path_factory):
    folder = tmp_path_factory.mktemp("litellm")
    route = {"model": f"anthropic/{MODEL}", "api_base": upstream.url.removesuffix("/v1"), "api_key": "none"}
    config = {
        "model_list": [{"model_name": MODEL, "litellm_params": route}],
        "general_settings": {"master_key": KEY},
    }
    (folder / "config.yaml").write_text(json.dumps(config))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = ["--config", "config.yaml", "--host", "127.0.0.1", "--port", str(port)]
    env = {**OFFLINE, "HOME": str(folder), "PATH": "/usr/bin:/bin"}
    with open(folder / "log", "w") as log:
        process = subprocess.Popen([PROGRAM, *flags], cwd=folder, env=env, stdout=log, stderr=log)
    try:
        wait_for(port, process, folder / "log")
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()


@pytest.mark.parametrize("dialect", ["local", "chat", "messages"])
def test_a_whole_review(assay, shop, upstream, proxy, dialect):
    upstream.requests.clear()
    upstream.script([{"text": "Looking."}, call("shell", command="echo $((6 * 7))")], [finding(), finish()])
    flags = ["--base-url", proxy, "--dialect", dialect, "--model", MODEL, "--key-header", "x-litellm-api-key"]

    assay("doctor", *flags, env={"ASSAY_API_KEY": KEY}, status=0)
    report = assay.review(*flags, env={"ASSAY_API_KEY": KEY}, status=1)

    assert report["status"] == "complete" and [each["verdict"] for each in report["findings"]] == [
        "confirmed"
    ]
    assert (len(upstream.reviews), len(upstream.challenges), report["usage"]["requests"]) == (2, 1, 3)
    *_, said, answered = upstream.reviews[1]["messages"]
    assert said["content"][0] == upstream.thought and "42" in json.dumps(answered)
    assert all("cache_control" in json.dumps(request) for request in upstream.requests)
    usage = report["usage"]
    assert (usage["input_tokens"], usage["cached_tokens"], usage["output_tokens"]) == (3000, 2400, 300)
    assert usage["cost_usd"] == pytest.approx(3 * (200 * 2 + 800 * 0.1 + 100 * 10) / 1e6)
