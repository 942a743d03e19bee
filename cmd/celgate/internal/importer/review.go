package importer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// noAddress stands in for a reviewer that the original does not name. The domain is
// reserved, so evidence goes nowhere and each review fails until it is replaced.
const noAddress = "https://reviewer.invalid/v1"

func isReviewConfig(values map[string]any) bool {
	return slices.ContainsFunc([]string{
		"enabled", "enabledText", "mode", "provider", "reasoningEffort", "failMode", "denyMode", "reviewConcurrency",
		"verifyMode", "verifyModeText", "probeRunner", "policyExtra", "allowedHosts", "allowedHostsText",
		"timeoutMs", "attemptTimeoutMs", "retryDelayMs", "minAttemptMs",
	}, func(key string) bool { return values[key] != nil })
}

// fromEscalationReview reads values as the plugin does: a key's text form
// overrides it, and numbers are held within the plugin's bounds.
func (d *draft) fromEscalationReview(c *config, disabled bool) {
	d.sources = append(d.sources, "dsh-"+escalationReview)
	enabled, _ := c.flag("enabled")
	if text := c.text("enabledText"); text != "" {
		enabled = slices.Contains([]string{"true", "1", "yes", "on", "开", "是"}, strings.ToLower(text))
	}
	enabled = enabled && !disabled
	if mode := cmp.Or(c.choice("mode", "observe", "enforce"), "enforce"); enabled {
		d.review.set("mode", mode, "enabled")
	} else {
		d.review.set("mode", `"off"`, "not enabled; switched on, it would be "+mode)
	}
	d.reviewerAddress(c, enabled)

	if effort := c.choice("reasoningEffort", "off", "minimal", "low", "medium", "high", "xhigh", "max"); effort != "" {
		d.review.set("reasoning_effort", strings.Replace(effort, "off", "none", 1), "reasoningEffort")
	}
	for _, key := range [][2]string{{"failMode", "on_failure"}, {"denyMode", "on_deny"}} {
		if action := c.choice(key[0], "deny", "ask"); action != "" {
			d.review.set(key[1], action, key[0])
		}
	}
	d.reviewLimits(c)
	verifyModes := []string{"on", "off", "auto", "always"}
	if verify := cmp.Or(c.choice("verifyModeText", verifyModes...), c.choice("verifyMode", verifyModes...)); verify != "" {
		d.review.set("verify", strconv.FormatBool(verify != "off"), "verifyMode")
	}
	hosts := c.texts("allowedHosts")
	if text := c.text("allowedHostsText"); text != "" {
		hosts = strings.Fields(strings.NewReplacer(",", " ", ";", " ").Replace(text))
	}
	if len(hosts) > 0 {
		d.review.set("allowed_hosts", list(hosts, func(host string) string { return yamlString(mask(host, secretMark)) }), "allowedHosts")
	}
	if extra := c.text("policyExtra"); extra != "" {
		d.review.set("extra_policy", yamlString(extra), "policyExtra")
	}

	const evidence = "review.evidence_bytes is the one limit on evidence"
	c.finish("celgate has no such setting", map[string]string{
		"apiKey":       "a policy holds no key; name its variable in review.api_key_env",
		"configPath":   "import that file too",
		"logPath":      "reviews go to celgate's audit log",
		"probeRunner":  "celgate runs its own read-only probes",
		"minAttemptMs": "review.timeout alone bounds the retries",
		"historyLimit": evidence, "transcriptLimit": evidence, "textLimit": evidence,
	})
}

// reviewerAddress never guesses where evidence should go: the plugin's providers
// are names from DeepSeek Harness, which keeps their addresses and keys.
func (d *draft) reviewerAddress(c *config, enabled bool) {
	provider, model := strings.ToLower(c.text("provider")), c.text("model")
	provider = strings.Replace(provider, "deepseek-official", "deepseek", 1)
	preset, known := map[string]struct{ address, key string }{
		"deepseek":   {"https://api.deepseek.com", "DEEPSEEK_API_KEY"},
		"openai":     {"https://api.openai.com/v1", "OPENAI_API_KEY"},
		"openrouter": {"https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"},
		"ollama":     {"http://localhost:11434/v1", ""},
	}[provider]
	switch {
	case known:
		d.review.set("provider", provider, "provider")
		if model == "" {
			d.review.set("base_url", preset.address, "with no model set, the session's model reviews")
		}
		if preset.key != "" {
			d.review.set("api_key_env", preset.key, "put the key in this variable")
		}
	case enabled:
		d.review.set("base_url", noAddress, "REPLACE with your provider's address, and set api_key_env")
		c.note("provider", "only DeepSeek Harness knows its address; every review fails until you set review.base_url")
	case provider != "":
		c.note("provider", "left out: only DeepSeek Harness knows its address; set review.base_url")
	}
	if model != "" {
		d.review.set("model", yamlString(model), "model")
	}
}

func (d *draft) reviewLimits(c *config) {
	for _, limit := range []struct {
		from, to    string
		least, most int
	}{
		{"timeoutMs", "timeout", 1000, 300_000},
		{"attemptTimeoutMs", "attempt_timeout", 1000, 300_000},
		{"retryDelayMs", "retry_delay", 0, 60_000},
	} {
		switch ms, ok := c.number(limit.from); {
		case !ok:
		case ms < limit.least:
			c.note(limit.from, "left out: the plugin ignores a value below %d", limit.least)
		default:
			seconds := (time.Duration(min(ms, limit.most)) * time.Millisecond).Seconds()
			d.review.set(limit.to, strconv.FormatFloat(seconds, 'f', -1, 64)+"s", limit.from)
		}
	}
	if n, ok := c.number("reviewConcurrency"); ok {
		d.review.set("concurrency", strconv.Itoa(min(max(n, 1), 4)), "reviewConcurrency")
	}
}
