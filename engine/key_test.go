package engine

import (
	"testing"

	"github.com/celgate/celgate/rules"
)

func TestOnlyOpenAIsOwnAddressGetsItsKeyUnasked(t *testing.T) {
	for _, tt := range []struct {
		provider, address string
		want              bool
	}{
		{"", "", true},
		{"openai", "", true},
		{"", "https://API.openai.com/v1/", true},
		{"deepseek", "", false},
		{"openrouter", "", false},
		{"ollama", "", false},
		{"openai", "https://gateway.example/v1", false},
		{"", "http://api.openai.com/v1", false},
		{"", "https://api.openai.com.example/v1", false},
		{"", "https://api.openai.com@gateway.example/v1", false},
	} {
		if got := isOpenAI(&rules.Review{Provider: tt.provider, BaseURL: tt.address}); got != tt.want {
			t.Errorf("%q at %q: got %v", tt.provider, tt.address, got)
		}
	}
}
