// Package docs_test keeps the README and the manual in step with the product.
package docs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestEveryRelativeLinkResolves(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):]+)\)`)
	found := 0
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(prose(t, page), -1) {
			found++
			if err := follow(t, page, match[1]); err != nil {
				t.Errorf("%s: link to %s: %v", page, match[1], err)
			}
		}
	}
	if found == 0 {
		t.Fatal("no link was found")
	}
}

func follow(t *testing.T, page, link string) error {
	t.Helper()
	file, anchor, _ := strings.Cut(link, "#")
	if file != "" {
		page = filepath.Join(filepath.Dir(page), file)
	}
	if _, err := os.Stat(page); err != nil {
		return err
	}
	if anchor != "" && !slices.Contains(anchors(prose(t, page)), anchor) {
		return fmt.Errorf("%s has no such heading", page)
	}
	return nil
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(text string) []string {
	punctuation := regexp.MustCompile(`[^\w -]`)
	var names []string
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.+)$`).FindAllStringSubmatch(text, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func pages(t *testing.T) []string {
	t.Helper()
	manual, err := filepath.Glob("*.md")
	if err != nil {
		t.Fatal(err)
	}
	hosts, err := filepath.Glob("hosts/*.md")
	if err != nil {
		t.Fatal(err)
	}
	return slices.Concat(manual, hosts, []string{"../README.md"})
}

// prose returns a page without its code blocks.
func prose(t *testing.T, page string) string {
	t.Helper()
	return regexp.MustCompile("(?ms)^```.*?^```$").ReplaceAllString(read(t, page), "")
}

func read(t *testing.T, page string) string {
	t.Helper()
	data, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}
