package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/celgate/celgate/cmd/celgate/internal/render"
	"github.com/celgate/celgate/engine"
	"github.com/celgate/celgate/llm"
	"github.com/celgate/celgate/rules"
	"github.com/celgate/celgate/sandboxprobe"
)

const maxCommand = 64 << 10

// explain uses a gate of its own, which has no log, no model and no folder to look at.
func (c *Console) explain(r *http.Request) (render.Check, error) {
	question, err := readBody[Question](r)
	if err != nil {
		return render.Check{}, err
	}
	tool := map[string]string{"bash": "bash", "powershell": "pwsh"}[cmp.Or(question.Shell, "bash")]
	switch {
	case tool == "":
		return render.Check{}, refuse(http.StatusBadRequest, "shell is %.40q: want bash or powershell", question.Shell)
	case strings.TrimSpace(question.Command) == "":
		return render.Check{}, refuse(http.StatusBadRequest, "there is no command to explain")
	case len(question.Command) > maxCommand:
		return render.Check{}, refuse(http.StatusRequestEntityTooLarge, "the command is longer than the limit of 64 KiB")
	}
	policy := c.config.Gate.Policy()
	gate, err := engine.New(policy, engine.WithReviewer(noReviewer{}), engine.WithFactRoots())
	if err != nil {
		return render.Check{}, err
	}
	defer gate.Close()

	call := engine.Call{Tool: tool, Args: map[string]any{"command": question.Command}, Cwd: question.Cwd, Time: time.Now()}
	decision, err := gate.Session("playground").Check(r.Context(), call)
	if err != nil {
		return render.Check{}, err
	}
	mode := sandboxprobe.Resolve("", policy.DefaultSandbox())
	evaluation := policy.Evaluate(rules.Call{
		Tool: tool, Args: call.Args, Cwd: call.Cwd, Time: call.Time, Sandbox: string(mode), Confined: mode.Confined(),
	})
	return render.NewCheck(question.Command, evaluation.Explain(), decision), nil
}

type noReviewer struct{}

func (noReviewer) Review(context.Context, llm.Request) (llm.Review, error) {
	return llm.Review{}, errors.New("the playground asks no model")
}
