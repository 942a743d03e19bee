"""Asks `celgate serve` about a tool call. A failed request raises, so the tool does not run."""
import json, os, urllib.request

def gate(**event):
    url = os.environ.get("CELGATE_URL", "http://127.0.0.1:8787") + "/v1/events"
    headers = {"Authorization": "Bearer " + os.environ["CELGATE_TOKEN"], "Content-Type": "application/json"}
    with urllib.request.urlopen(urllib.request.Request(url, json.dumps(event).encode(), headers), timeout=120) as response:
        return json.load(response)

gate(type="message", session="python", text="fix the build")
result = gate(type="call", session="python", id="1", tool="bash", args={"command": "rm -r build"})
print("run it" if result["outcome"] in ("pass", "allow") else "stop: " + result["reason"])
print(result.get("notice", ""))  # for the model, whatever the outcome
