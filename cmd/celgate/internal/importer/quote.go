package importer

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// yamlString quotes text. Go's escapes are all YAML's too, and leave nothing that a terminal acts on.
func yamlString(text string) string { return strconv.Quote(text) }

// celString is a literal in single quotes, and raw where that spares doubled backslashes.
func celString(text string) string {
	quoted := strconv.Quote(text)
	inner := strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`)
	if strings.Contains(text, `\`) && !strings.HasSuffix(text, `\`) && !strings.Contains(text, "'") &&
		inner == strings.ReplaceAll(text, `\`, `\\`) {
		return "r'" + text + "'"
	}
	return "'" + strings.ReplaceAll(inner, "'", `\'`) + "'"
}

func list(items []string, quote func(string) string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = quote(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// message quotes text for a rule's message, where {{ would start an expression.
func message(text string) string {
	if strings.Contains(text, "{{") {
		text = strings.ReplaceAll(text, "{", `{{'\x7b'}}`)
	}
	return yamlString(text)
}

// starGlob turns a pattern whose only wildcard is * into a glob.
func starGlob(pattern string) string {
	return strings.NewReplacer(`\`, `\\`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`).Replace(pattern)
}

// starRegexp does the same for a regular expression, without anchors.
func starRegexp(pattern string) string {
	return strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
}

const secretMark = "[secret]"

// secrets finds what may be a credential. Its first group, if any, is the label in front, which is kept.
var secrets = sync.OnceValue(func() []*regexp.Regexp {
	const value = `(?:"[^"*$]+"|'[^'*]+'|[^\s"'*&$][^\s"'*&]*)`
	const name = `(?:token|secret|passw(?:or)?d|pass|pwd|api[_-]?key|_key|credentials?|cookie)`
	return []*regexp.Regexp{
		regexp.MustCompile(`(?i)(\b(?:bearer|authorization: *(?:basic|token)) +)` + value),
		regexp.MustCompile(`(?i)(` + name + `["']?(?:=|: *))` + value),
		regexp.MustCompile(`(?i)(\s--?[\w-]*` + name + ` +)` + value),
		regexp.MustCompile(`(://[^\s/:@]*:|(?:-u|--user) +["']?[^\s:]+:)[^\s@"'*]+`),
		regexp.MustCompile(`(\b(?:mysql\w*|mariadb)\b.* -p|\b(?:sshpass|login)\b.*? -p *)` + value),
		regexp.MustCompile(`\b(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|AKIA|ASIA|AIza|eyJ)[\w.-]{12,}`),
		regexp.MustCompile(`\b[A-Za-z0-9]{32,}\b`),
	}
})

// mask puts mark in the place of each secret in text.
func mask(text, mark string) string {
	for _, secret := range secrets() {
		text = secret.ReplaceAllString(text, "${1}"+mark)
	}
	return text
}
