package engine_test

import (
	"context"
	"testing"

	"github.com/celgate/celgate/engine"
	"github.com/celgate/celgate/llm"
)

type rating string

func (r rating) Review(context.Context, llm.Request) (llm.Review, error) {
	return llm.Review{Verdict: llm.Verdict{Outcome: "allow", Risk: string(r), Authorization: "high"}}, nil
}

func TestARiskOffTheScaleGrantsNothing(t *testing.T) {
	for risk, want := range map[rating]engine.Outcome{"low": engine.Allow, "Critical": engine.Deny, "severe": engine.Deny} {
		newAgent(t, enforcing+`  allow_when: "true"`, engine.WithReviewer(risk)).check(leaving("1", "make"), want)
	}
}
