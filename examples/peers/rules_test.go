package peers

import (
	"fmt"
	"strings"
)

// rule is one condition in each engine's language.
type rule struct {
	id string
	// program is set for a rule about one command.
	program          string
	cel, rego, cedar string
}

// forty returns 28 rules on a command's arguments, 7 on a path and 5 on the session.
func forty() (all []rule) {
	add := func(r rule) {
		r.id = fmt.Sprintf("r%02d", len(all))
		all = append(all, r)
	}
	for _, command := range []string{
		"git push --force", "git push --mirror", "git reset --hard", "git clean -f", "git branch -D", "git checkout -f",
		"git rebase --root", "git commit --amend", "docker run --privileged", "docker rm -f", "docker system --all",
		"docker push --all-tags", "kubectl delete --all", "kubectl drain --force", "kubectl apply --prune", "kubectl exec --tty",
		"npm publish --force", "npm install --global", "npm unpublish --force", "helm uninstall --no-hooks", "helm upgrade --force",
		"cargo publish --allow-dirty", "cargo install --force", "pip install --user", "gh repo --yes", "gh release --cleanup-tag",
		"aws s3 --recursive", "systemctl disable --now",
	} {
		words := strings.Fields(command)
		program, sub, option := words[0], words[1], words[2]
		add(rule{
			program: program,
			cel:     fmt.Sprintf("cmd.sub == %q && cmd.has(%q)", sub, option),
			rego:    fmt.Sprintf("some c in input.commands; c.program == %q; c.args[0] == %q; %q in c.args", program, sub, option),
			cedar:   fmt.Sprintf("context.program == %q && context.sub == %q && context.args.contains(%q)", program, sub, option),
		})
	}
	onPath := func(cel, rego, like string) {
		add(rule{
			cel:   `call.tool == "read" && call.arg("path").` + cel,
			rego:  `input.tool == "read"; ` + rego,
			cedar: fmt.Sprintf(`context.tool == "read" && context.path like %q`, like),
		})
	}
	for _, folder := range []string{"/etc/", "/root/", "/var/lib/", "/proc/"} {
		onPath(fmt.Sprintf("startsWith(%q)", folder), fmt.Sprintf("startswith(input.path, %q)", folder), folder+"*")
	}
	for _, extension := range []string{"pem", "env", "key"} {
		pattern := `\.` + extension + "$"
		onPath(fmt.Sprintf("matches(%q)", pattern), fmt.Sprintf("regex.match(%q, input.path)", pattern), "*."+extension)
	}
	for i, mode := range []string{"danger-full-access", "danger-full-access", "unknown", "workspace-write", "read-only"} {
		add(rule{
			cel:   fmt.Sprintf("sandbox.mode == %q && turn.number > %d", mode, 10*i),
			rego:  fmt.Sprintf("input.mode == %q; input.turn > %d", mode, 10*i),
			cedar: fmt.Sprintf("context.mode == %q && context.turn > %d", mode, 10*i),
		})
	}
	return all
}

// call is what each engine starts from.
type call struct {
	name, tool, command, path, mode string
	turn                            int
	// want holds the rules that match.
	want string
}

var calls = []call{
	{name: "one-command", tool: "bash", command: "git push --force origin main", mode: "workspace-write", turn: 3, want: "r00"},
	{
		name: "four-commands", tool: "bash", mode: "danger-full-access", turn: 3, want: "r02 r08 r35",
		command: "git reset --hard HEAD && npm ci && docker run --privileged app | tail -n 20",
	},
	{name: "file-read", tool: "read", path: "/etc/ssl/site.pem", mode: "read-only", turn: 3, want: "r28 r32"},
}
