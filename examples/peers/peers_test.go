package peers

import (
	"slices"
	"testing"
	"time"
)

func TestTheEnginesAgree(t *testing.T) {
	for name, e := range map[string]engine{"celgate": newCelgate(t), "OPA": newOPA(t), "Cedar": newCedar(t)} {
		for _, c := range calls {
			c.check(t, name, e)
		}
	}
}

// BenchmarkPeers lets the engines take turns, and reports medians over the rounds.
// In opa/celgate and cedar/celgate, each goes from the call's text to its answer,
// with the same shell reader. The -preparsed ratios give the peers that reading for free.
func BenchmarkPeers(b *testing.B) {
	celgate, opa, cedar := newCelgate(b), newOPA(b), newCedar(b)
	for _, c := range calls {
		b.Run(c.name, func(b *testing.B) {
			c.check(b, "celgate", celgate)
			c.check(b, "OPA", opa)
			c.check(b, "Cedar", cedar)
			parsed := c.parse()
			peers := []struct {
				unit   string
				decide func()
				ratios []float64
			}{
				{unit: "opa/celgate", decide: func() { opa(&c, c.parse()) }},
				{unit: "cedar/celgate", decide: func() { cedar(&c, c.parse()) }},
				{unit: "opa-preparsed/celgate", decide: func() { opa(&c, parsed) }},
				{unit: "cedar-preparsed/celgate", decide: func() { cedar(&c, parsed) }},
			}
			var own []float64
			for b.Loop() {
				spent := nanoseconds(func() { celgate(&c, nil) })
				own = append(own, spent)
				for i := range peers {
					peers[i].ratios = append(peers[i].ratios, nanoseconds(peers[i].decide)/spent)
				}
			}
			b.ReportMetric(median(own), "celgate-ns")
			for _, peer := range peers {
				b.ReportMetric(median(peer.ratios), peer.unit)
			}
		})
	}
}

// nanoseconds times enough decisions for each engine to pay for its own garbage.
func nanoseconds(decide func()) float64 {
	const decisions = 2000
	start := time.Now()
	for range decisions {
		decide()
	}
	return float64(time.Since(start).Nanoseconds()) / decisions
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
