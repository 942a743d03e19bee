package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Provider says where an OpenAI-compatible server is, and what it is sent.
type Provider struct {
	// Preset is "openai", "azure", "deepseek", "openrouter", "ollama", "vllm" or
	// "llamacpp". Empty means OpenAI or, with a BaseURL, any compatible server.
	Preset string
	// BaseURL is what comes before /chat/completions. Azure, vLLM and llama.cpp
	// have no default.
	BaseURL string
	// APIKey is sent as a bearer token unless it is empty.
	APIKey string
	// ReasoningEffort is "none", "minimal", "low", "medium", "high", "xhigh" or
	// "max". Empty leaves it to the server.
	ReasoningEffort string
	// ResponseFormat is "schema", "object" or "none". Empty means the preset's.
	ResponseFormat string
	// MaxTokens caps an answer, reasoning included. Zero sets no cap.
	MaxTokens int
	// ExtraBody replaces top-level keys of each request. A JSON null removes one.
	ExtraBody map[string]json.RawMessage
	// Headers replace those of each request. Their values are kept out of errors.
	Headers map[string]string
}

// preset holds the ways in which one kind of server differs from the others.
type preset struct {
	// origin is the default address, and root the path of an address that has none.
	origin, root string
	format       string
	// capKey names the output cap. Empty: it goes by the model's name.
	capKey   string
	sampling sampling
	// thinkingOff is the request key and value that stand for the effort "none".
	thinkingOff [2]string
	// listsModels: a name that /models lacks cannot be asked.
	listsModels bool
	// cutsPrompts: a prompt that overflows the context may be cut without an error.
	cutsPrompts bool
}

// sampling says when a temperature of zero is sent. OpenAI's reasoning models refuse one.
type sampling int

const (
	zeroUnlessReasoning sampling = iota
	zeroAlways
	zeroNever
)

const (
	plainCapKey     = "max_tokens"
	reasoningCapKey = "max_completion_tokens"
)

func presetNamed(name string) (preset, error) {
	// Chat templates differ in what they call the switch.
	template := [2]string{"chat_template_kwargs", `{"enable_thinking":false,"thinking":false}`}
	switch name {
	case "":
		// Object mode is the one format that every known server takes.
		return preset{format: "object"}, nil
	case "openai":
		return preset{origin: "https://api.openai.com", root: "/v1", format: "schema", capKey: reasoningCapKey, listsModels: true}, nil
	case "azure":
		// A deployment's name does not tell whether its model reasons.
		return preset{root: "/openai/v1", format: "schema", capKey: reasoningCapKey, sampling: zeroNever}, nil
	case "deepseek":
		return preset{
			origin: "https://api.deepseek.com", format: "object", capKey: plainCapKey, sampling: zeroAlways,
			thinkingOff: [2]string{"thinking", `{"type":"disabled"}`},
		}, nil
	case "openrouter":
		return preset{origin: "https://openrouter.ai", root: "/api/v1", format: "schema", capKey: plainCapKey}, nil
	case "ollama":
		return preset{
			origin: "http://localhost:11434", root: "/v1", format: "schema", capKey: plainCapKey, sampling: zeroAlways,
			listsModels: true, cutsPrompts: true,
		}, nil
	case "vllm":
		return preset{root: "/v1", format: "schema", capKey: plainCapKey, sampling: zeroAlways, thinkingOff: template, listsModels: true}, nil
	case "llamacpp":
		return preset{root: "/v1", format: "schema", capKey: plainCapKey, sampling: zeroAlways, thinkingOff: template}, nil
	}
	return preset{}, fmt.Errorf("the provider %q is not one of openai, azure, deepseek, openrouter, ollama, vllm and llamacpp", name)
}

// endpoint is a checked [Provider], with its preset applied.
type endpoint struct {
	preset
	base      url.URL
	header    http.Header
	effort    string
	maxTokens int
	extraBody map[string]json.RawMessage
}

// endpoint checks the settings. Its errors quote no address, key or header value.
func (p Provider) endpoint() (e endpoint, err error) {
	if p.Preset == "" && p.BaseURL == "" {
		p.Preset = "openai"
	}
	if e.preset, err = presetNamed(p.Preset); err != nil {
		return e, err
	}
	if p.BaseURL == "" && e.origin == "" {
		return e, fmt.Errorf("the provider %s needs a base URL", p.Preset)
	}
	if e.base, err = parseBaseURL(cmp.Or(p.BaseURL, e.origin), e.root); err != nil {
		return e, err
	}
	if e.header, err = p.header(); err != nil {
		return e, err
	}
	e.format, e.effort = cmp.Or(p.ResponseFormat, e.format), p.ReasoningEffort
	e.maxTokens, e.extraBody = p.MaxTokens, maps.Clone(p.ExtraBody)
	return e, e.check()
}

func (e *endpoint) check() error {
	if formats := []string{"schema", "object", "none"}; !slices.Contains(formats, e.format) {
		return fmt.Errorf("the response format %q is not one of %v", e.format, formats)
	}
	// Some servers accept any word, so a misspelt effort would go unnoticed.
	efforts := []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}
	if e.effort != "" && !slices.Contains(efforts, e.effort) {
		return fmt.Errorf("the reasoning effort %q is not one of %v", e.effort, efforts)
	}
	if e.maxTokens < 0 {
		return errors.New("the output cap is negative")
	}
	for _, key := range slices.Sorted(maps.Keys(e.extraBody)) {
		if slices.Contains([]string{"model", "messages", "stream", "n"}, key) {
			return fmt.Errorf("the extra body cannot set %q", key)
		}
		if !json.Valid(e.extraBody[key]) {
			return fmt.Errorf("the extra body's %q is not JSON", key)
		}
	}
	return nil
}

func parseBaseURL(address, root string) (url.URL, error) {
	base, err := url.Parse(strings.TrimSpace(address))
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return url.URL{}, errors.New("the base URL is not an http or https address")
	}
	if path := strings.TrimRight(base.Path, "/"); path == "" {
		base.Path = root
	} else {
		base.Path = strings.TrimSuffix(path, "/chat/completions")
	}
	return *base, nil
}

// header returns what is added to each request. Values are trimmed, since one
// that was read from a file often ends in a line break.
func (p Provider) header() (http.Header, error) {
	header := http.Header{}
	if key := strings.TrimSpace(p.APIKey); key != "" {
		if strings.ContainsFunc(key, unicode.IsControl) {
			return nil, errors.New("the API key holds a control character")
		}
		header.Set("Authorization", "Bearer "+key)
	}
	notToken := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) }
	for _, name := range slices.Sorted(maps.Keys(p.Headers)) {
		value := strings.TrimSpace(p.Headers[name])
		if name == "" || strings.ContainsFunc(name, notToken) {
			// It may be a whole header line, value and all.
			return nil, errors.New("a header's name is not valid in HTTP")
		}
		if strings.ContainsFunc(value, unicode.IsControl) {
			return nil, fmt.Errorf("the header %s holds a control character", name)
		}
		header.Set(name, value)
	}
	return header, nil
}

// bodyKeys returns the keys to lay over go-openai's request. That library omits
// a zero temperature, and refuses settings by a model's name even on a local server.
func (e *endpoint) bodyKeys(model string) map[string]json.RawMessage {
	name, _ := json.Marshal(model) // A string always encodes.
	keys := map[string]json.RawMessage{"model": name}
	reasons, capKey := isOpenAIReasoner(model), plainCapKey
	if reasons {
		capKey = reasoningCapKey
	}
	if e.maxTokens > 0 {
		keys[cmp.Or(e.capKey, capKey)] = json.RawMessage(strconv.Itoa(e.maxTokens))
	}
	if e.sampling == zeroAlways || (e.sampling == zeroUnlessReasoning && !reasons) {
		keys["temperature"] = json.RawMessage("0")
	}
	if key, value := e.thinkingOff[0], e.thinkingOff[1]; e.effort == "none" && key != "" {
		keys[key] = json.RawMessage(value)
	} else if e.effort != "" {
		keys["reasoning_effort"] = json.RawMessage(strconv.Quote(e.effort))
	}
	maps.Copy(keys, e.extraBody)
	return keys
}

// isOpenAIReasoner recognises the o series, and GPT from version 5 on, with or without a vendor prefix.
func isOpenAIReasoner(model string) bool {
	name := strings.ToLower(model[strings.LastIndex(model, "/")+1:])
	var version int
	if _, err := fmt.Sscanf(name, "gpt-%d", &version); err == nil {
		return version >= 5 && version != 35 // Azure spells 3.5 without the dot.
	}
	_, err := fmt.Sscanf(name, "o%d", &version)
	return err == nil
}
