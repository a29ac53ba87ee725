"""`assay mcp`, with the official SDK as the client and a scripted model."""

import asyncio
import json
import threading
import time

import pytest
from mcp import Client, ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from support.assay import BINARY
from support.model import Raw, finish
from support.shop import PRICES, finding


@pytest.fixture
def talk(shop, env):
    """Runs `conversation(session)` against a server started with `flags`."""

    async def connect(conversation, flags):
        server = StdioServerParameters(command=str(BINARY), args=["mcp", *flags], env=env, cwd=shop.path)
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            await conversation(session)

    return lambda conversation, *flags: asyncio.run(connect(conversation, flags))


def test_an_agent_checks_its_own_work_with_no_model(talk, shop, model):
    async def conversation(session):
        tools = {tool.name: tool.annotations for tool in (await session.list_tools()).tools}
        assert list(tools) == ["review", "check", "verify", "sandbox", "submit_finding"]
        assert [hints.read_only_hint for hints in tools.values()] == [True] * 4 + [False]
        assert not any(hints.destructive_hint for hints in tools.values())

        before = shop.state()
        ran = await session.call_tool("sandbox", {"command": "echo x > prices.sh; cat prices.sh; exit 4"})
        assert ran.structured_content == {"exit": 4, "timed_out": False, "output": "x\n"}
        dropped = await session.call_tool("submit_finding", finding(failure_text="got 1")["arguments"])
        assert dropped.content[0].text.startswith("dropped at the fails gate")
        confirmed = await session.call_tool("submit_finding", finding()["arguments"])
        assert "$1 * 4" in confirmed.structured_content["patch"]
        assert len((await session.call_tool("verify", {})).structured_content["findings"]) == 1
        assert shop.state() == before

        shop.write({"prices.sh": PRICES})
        assert (await session.call_tool("verify", {"worktree": True})).structured_content["findings"] == []
        repro = {"repro": '. ./prices.sh; [ "$(total 3)" = 12 ]', "worktree": True}
        assert "Proven" in (await session.call_tool("check", repro)).content[0].text
        refused = await session.call_tool("check", {"repro": "true", "base": "absent"})
        assert refused.is_error and "absent" in refused.content[0].text

    talk(conversation)
    assert not model.requests


def test_the_cap_covers_the_servers_whole_life(talk, model):
    model.cost = 0.09
    model.script([finding(), finish()])

    async def conversation(session):
        heard = []

        async def hear(progress, _total, message):
            heard.append((progress, message))

        first = await session.call_tool("review", {}, progress_callback=hear)
        assert first.structured_content["findings"][0]["verdict"] == "confirmed"
        assert heard == sorted(heard) and any("referee" in message for _, message in heard)
        second = await session.call_tool("review", {})
        assert second.is_error and "--max-cost" in second.structured_content["reason"]

    talk(conversation, "--max-cost", "0.1", "--no-cache", "--no-challenge")
    assert len(model.requests) == 1


def test_a_call_can_be_cancelled(talk, shop, model):
    model.script(Raw(lambda *_: model.closing.wait()))

    def reasons():
        return [
            json.loads(path.read_text())["reason"] for path in shop.path.glob(".git/assay/runs/*/review.json")
        ]

    async def wait_until(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            await asyncio.sleep(0.02)

    async def conversation(session):
        review = asyncio.create_task(session.call_tool("review", {}))
        await wait_until(lambda: model.requests)
        review.cancel()
        await wait_until(lambda: reasons() == ["interrupted"])
        assert not (await session.call_tool("sandbox", {"command": "true"})).is_error

    talk(conversation)


def test_a_client_of_2026_gives_context_and_comes_back_for_a_slow_review(shop, env, model):
    may_answer = threading.Event()
    model.script(lambda _: may_answer.wait(60) and [finding(), finish()])
    server = StdioServerParameters(
        command=str(BINARY), args=["mcp", "--answer-within", "0.2"], env=env, cwd=shop.path
    )

    async def conversation():
        async with Client(server) as client:
            assert (client.protocol_version, client.server_info.name) == ("2026-07-28", "assay")
            assert "context" in (await client.list_tools()).tools[0].input_schema["properties"]
            result = await client.call_tool("review", {"context": "Bulk orders get cheaper."})
            assert result.is_error and "same call again" in result.content[0].text
            may_answer.set()
            while result.structured_content["status"] == "running":
                result = await client.call_tool("review", {"context": "Bulk orders get cheaper."})
            assert result.structured_content["findings"][0]["verdict"] == "confirmed" and not result.is_error

    asyncio.run(conversation())
    assert len(model.reviews) == 1 and "> Bulk orders get cheaper." in model.brief()


def test_bad_messages_are_refused_one_by_one(assay, shop):
    def request(number, method, **params):
        return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params})

    lines = ["{", "[]", "x" * (9 << 20), request(1, "resources/list"), request(2, "tools/call", name="rm")]
    lines += [request("s", "tools/call", name="sandbox", arguments={"command": "true", "staged": "yes"})]
    for version in "2099-01-01", "2026-07-28":
        lines.insert(-1, request(3, "tools/list", _meta={"io.modelcontextprotocol/protocolVersion": version}))
    replies = [
        json.loads(line) for line in assay("mcp", input="\r\n".join(lines), status=0).stdout.splitlines()
    ]
    codes = [-32700, -32600, -32600, -32601, -32602, -32022, -32602]
    assert [reply["error"]["code"] for reply in replies[:7]] == codes
    assert "2026-07-28" in replies[5]["error"]["data"]["supported"]
    assert (replies[7]["id"], replies[7]["result"]["isError"]) == ("s", True)
