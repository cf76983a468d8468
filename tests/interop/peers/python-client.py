"""Upstream's Python client, driven over stdio: python python-client.py ws|http URL PROTOCOL

A line `{"protocol", "method", "params"}` sends a command, and `{}` reads the documents. Each gets one line back.
"""

import asyncio
import json
import os
import sys

from statewire.client import StatewireClient, StatewireSendError
from statewire.protocol import Offer, VersionRange


async def main(transport, url, protocol):
    connect = StatewireClient.ws if transport == "ws" else StatewireClient.sse
    versions = VersionRange("2026-09-13") if protocol == "harness-sdk-threads" else VersionRange()
    headers = {"Authorization": f"Bearer {os.environ['SIDEWIRE_TOKEN']}"}
    problems = []
    options = {"application_protocols": (Offer(protocol, versions),), "on_error": lambda e: problems.append(str(e))}
    async with connect(url, protocol=protocol, headers=headers, **options) as client:
        await client.wait_state(timeout=60)
        while line := await asyncio.to_thread(sys.stdin.readline):
            request = json.loads(line)
            if "method" not in request:
                # It has no public way to read any document but the main one.
                reply = {"state": client.state, "documents": list(client._documents.values()), "problems": problems}
            else:
                try:
                    result = await client.send(request["method"], *request["params"], protocol=request["protocol"])
                    reply = {"type": "result", "payload": result}
                except StatewireSendError as error:
                    reply = {"type": error.failure["fate"], "payload": error.failure.get("payload")}
            print(json.dumps(reply), flush=True)


asyncio.run(main(*sys.argv[1:]))
