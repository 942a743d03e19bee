// Asks `celgate serve` about a tool call. A failed request throws, so the tool does not run.
/** @param {object} event @returns {Promise<{outcome: string, reason?: string, notice?: string}>} */
async function gate(event) {
  const url = `${process.env.CELGATE_URL ?? "http://127.0.0.1:8787"}/v1/events`;
  const headers = { Authorization: `Bearer ${process.env.CELGATE_TOKEN}`, "Content-Type": "application/json" };
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(event), signal: AbortSignal.timeout(120_000) });
  if (!response.ok) throw new Error(`celgate answered ${response.status}: ${await response.text()}`);
  return response.json();
}

await gate({ type: "message", session: "node", text: "fix the build" });
const result = await gate({ type: "call", session: "node", id: "1", tool: "bash", args: { command: "rm -r build" } });
console.log(["pass", "allow"].includes(result.outcome) ? "run it" : `stop: ${result.reason}`);
console.log(result.notice ?? ""); // for the model, whatever the outcome
