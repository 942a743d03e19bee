package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/celgate/celgate/cmd/celgate/internal/folders"
	"github.com/celgate/celgate/cmd/celgate/internal/install"
	"github.com/celgate/celgate/engine"
	"github.com/celgate/celgate/rules"
	"github.com/celgate/celgate/sandboxprobe"
)

const pingTimeout = 10 * time.Second

// Subject is what to examine.
type Subject struct {
	// Layers are the policy that doctor was given.
	Layers rules.Layers
	// UserPolicy is the file that a hook with no --policy reads, if it exists.
	UserPolicy string
	// Project is the folder whose settings are read beside the user's.
	Project string
}

type exam struct {
	Subject
	// hookPolicies are those that hooks name with --policy.
	hookPolicies []*rules.Policy
}

// load reads the policy as a hook with the given --policy does.
func (e *exam) load(file string) (*rules.Policy, error) {
	return rules.LoadLayers(rules.Layers{System: e.Layers.System, User: cmp.Or(file, e.UserPolicy), Environ: e.Layers.Environ})
}

// Run makes every check. It leaves nothing changed, and connects only to the reviewers that are switched on.
func Run(ctx context.Context, subject Subject) Report {
	var report Report
	e := &exam{Subject: subject}
	for _, name := range install.Hosts() {
		report.Hosts = append(report.Hosts, e.examineHost(name)...)
	}
	if !slices.ContainsFunc(report.Hosts, func(h Host) bool { return h.Installed }) {
		report.Gate = append(report.Gate, Check{"hosts", Problem, "no host has the hook", "celgate install " + strings.Join(install.Hosts(), "|")})
	}
	policies := e.hookPolicies
	if policy, err := rules.LoadLayers(e.Layers); err != nil {
		report.Gate = append(report.Gate, Check{Name: "policy", Level: Problem, Detail: err.Error()})
	} else {
		report.Gate = append(report.Gate, Check{Name: "policy", Level: OK, Detail: describeLayers(policy)})
		policies = slices.Insert(policies, 0, policy)
	}
	report.Gate = append(report.Gate,
		checkFolder("state", folders.State, Problem), checkFolder("log", folders.Audit, Problem),
		checkFolder("cache", folders.Cache, Warning)) // without it the hook is only slower
	report.Gate = append(append(report.Gate, checkReviewers(ctx, policies)...), checkProbes())
	report.count()
	return report
}

// describeLayers lists the layers, lowest first, without the parts of a built-in pack.
func describeLayers(policy *rules.Policy) string {
	files := policy.Files()
	return strings.Join(slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		pack, _, isPart := strings.Cut(file, "/")
		return isPart && slices.Contains(files, pack)
	}), "\n")
}

func checkFolder(name string, locate func() (string, error), failure Level) Check {
	dir, err := locate()
	if err != nil {
		return Check{Name: name, Level: failure, Detail: err.Error()}
	}
	if err := tryWriting(dir); err != nil {
		return Check{Name: name, Level: failure, Detail: fmt.Sprintf("cannot write to %s: %v", dir, err)}
	}
	return Check{Name: name, Level: OK, Detail: dir}
}

// tryWriting makes and removes a file in dir or, if that is yet to be made, in its nearest parent.
func tryWriting(dir string) error {
	file, err := os.CreateTemp(dir, ".doctor")
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		if _, err := os.Lstat(dir); err != nil {
			return tryWriting(filepath.Dir(dir))
		}
	}
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err)
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

func checkReviewers(ctx context.Context, policies []*rules.Policy) []Check {
	var checks []Check
	asked := map[string]bool{}
	for _, policy := range policies {
		if review := policy.Review(); review.Mode != rules.ReviewOff && !asked[policy.Digest()] {
			asked[policy.Digest()] = true
			checks = append(checks, checkReviewer(ctx, review))
		}
	}
	if len(checks) == 0 && len(policies) > 0 {
		return []Check{{Name: "reviewer", Level: Off, Detail: "review.mode is off"}}
	}
	return checks
}

func checkReviewer(ctx context.Context, review rules.Review) Check {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	server := cmp.Or(review.Provider, "openai")
	if address, err := url.Parse(review.BaseURL); err == nil && address.Host != "" {
		server = address.Host // the rest of an address may hold a secret
	}
	who := fmt.Sprintf("%s at %s", cmp.Or(review.Model, "the host's model"), server)
	if err := engine.NewModel(review).Ping(ctx, review.Model); err != nil {
		return Check{Name: "reviewer", Level: Problem, Detail: fmt.Sprintf("%s: %v", who, err)}
	}
	return Check{Name: "reviewer", Level: OK, Detail: fmt.Sprintf("%s answers; review.mode is %s", who, review.Mode)}
}

func checkProbes() Check {
	if sandbox := sandboxprobe.Confinement(); sandbox != "" {
		return Check{Name: "probes", Level: OK, Detail: "confined by " + sandbox}
	}
	return Check{Name: "probes", Level: Off, Detail: "no sandbox is available, so probes start no programs"}
}
