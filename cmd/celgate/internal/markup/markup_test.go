package markup_test

import (
	"crypto/sha256"
	"encoding/base64"
	"strings"
	"testing"

	"github.com/celgate/celgate/cmd/celgate/internal/markup"
)

func TestMarkdownKeepsTextAsText(t *testing.T) {
	block := func(text string) string { return markup.Block("sh", text) }
	for _, c := range []struct {
		write      func(string) string
		text, want string
	}{
		{markup.Text, "plain words, 1.5 of them", "plain words, 1.5 of them"},
		{markup.Text, "<b>*a*</b> &amp; [x](y) ~_`\\", "\\<b\\>\\*a\\*\\</b\\> \\&amp; \\[x\\](y) \\~\\_\\`\\\\"},
		{markup.Text, "a|b\r\n\n\tc", `a\|b c`},
		{markup.Text, "1. item", `1\. item`},
		{markup.Text, "- item", `\- item`},
		{markup.Text, "===", `\=\=\=`},
		{markup.Text, "# title", "`#` title"},
		{markup.Text, "@team #12 GH-3 :tada: $x$", "`@team` `#12` `GH-3` `:tada:` `$x$`"},
		{markup.Text, "https://example.com/a|b WWW.example.com", "`https://example.com/a`\\|b `WWW.example.com`"},
		{markup.Code, "", ""},
		{markup.Code, "a | <b>", "`a | <b>`"},
		{markup.Code, "a `` b", "```a `` b```"},
		{markup.Code, "`a`", "`` `a` ``"},
		{markup.Code, " a", "`  a `"},
		{markup.CellCode, "a | b", "`a \\| b`"},
		{markup.CellCode, `a\|b`, "`a\\`\\|`b`"},
		{block, "a\n\tb\n\n", "```sh\na\n\tb\n```\n"},
		{block, "a\n````\n# b", "`````sh\na\n````\n# b\n`````\n"},
	} {
		if got := c.write(c.text); got != c.want {
			t.Errorf("%q became %q, want %q", c.text, got, c.want)
		}
	}
}

func written(t *testing.T, h markup.HTML, data any) string {
	t.Helper()
	var out strings.Builder
	if err := h.Write(&out, data); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestControlCharactersAreSpelledOut(t *testing.T) {
	const unseen = "\x1b\a\r\u009b\u202e\u2066"
	text := "before" + unseen + "after"
	for name, got := range map[string]string{
		"Text": markup.Text(text), "Code": markup.Code(text), "CellCode": markup.CellCode(text), "Block": markup.Block("", text),
		"HTML": written(t, markup.HTML{Title: text, Body: `<p title="{{.}}">{{.}}</p>`}, text),
	} {
		if strings.ContainsAny(got, unseen) || !strings.Contains(got, "before") || strings.Contains(got, "beforeafter") {
			t.Errorf("%s gave %q", name, got)
		}
	}
	if got := markup.Code("a\nb") + markup.CellCode("a\nb"); strings.Contains(got, "\n") {
		t.Errorf("inline code has a line break: %q", got)
	}
}

func TestHTMLKeepsTextAsText(t *testing.T) {
	const text = `</title>"><script>x</script>`
	got := written(t, markup.HTML{Title: text, Body: `<p title="{{.}}">{{.}}</p>`}, text)
	if strings.Contains(got, "<script") || strings.Count(got, "&lt;/title&gt;&#34;&gt;&lt;script&gt;x&lt;/script&gt;") != 3 {
		t.Errorf("got %s", got)
	}
}

func TestThePageAllowsItsOwnStyleAlone(t *testing.T) {
	got := written(t, markup.HTML{Body: "<p>\r\n</p>", Style: "p > b {\r\n}"}, nil)
	_, style, _ := strings.Cut(got, "<style>")
	style, _, _ = strings.Cut(style, "</style>")
	sum := sha256.Sum256([]byte(style))
	want := "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	if !strings.Contains(strings.ReplaceAll(got, "&#43;", "+"), want) || !strings.HasSuffix(style, "p > b {\n}") || !strings.Contains(got, "<p>\n</p>") {
		t.Errorf("want %s, and no trace of CRLF, in %s", want, got)
	}
}
