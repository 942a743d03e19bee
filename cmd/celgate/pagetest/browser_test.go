package pagetest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// patience bounds each wait. Only a failing test uses it up.
const patience = 40 * time.Second

// browser is the context of the one Chromium that all tests share.
var browser context.Context

func startBrowser(program string) (stop func(), err error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], // these turn off background networking and sync
		chromedp.ExecPath(program),
		chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-domain-reliability", true),
		chromedp.Flag("no-pings", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("hide-scrollbars", true),
	)
	allocator, stopProcess := chromedp.NewExecAllocator(context.Background(), options...)
	var closeTabs func()
	browser, closeTabs = chromedp.NewContext(allocator)
	return func() { closeTabs(); stopProcess() }, chromedp.Do(browser)
}

// A tab shows the page of one gate.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// open loads the page. Anything in the browser's console fails the test, and so any breach of
// the page's security policy, unless it holds one of the expected texts.
func (g *gate) open(fragment string, expected ...string) *tab {
	g.t.Helper()
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithNewWindow(true))
	p := &tab{t: g.t, ctx: ctx}
	p.do(chromedp.EmulateViewport(1280, 900))
	messages := chromedp.Console(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range messages {
			if err != nil {
				return
			}
			isPage := m.Source == "network" && strings.HasPrefix(m.URL+"#", g.url+"/#") && strings.Contains(m.Text, "401")
			isExpected := slices.ContainsFunc(expected, func(text string) bool { return strings.Contains(m.Text, text) })
			if !isPage && !isExpected && m.Type != chromedp.ConsoleDebug {
				g.t.Errorf("in the browser's console: %s (%s)", m, m.URL)
			}
		}
	}()
	g.t.Cleanup(func() { closeTab(); <-done })
	p.do(chromedp.Navigate(g.url + "/" + fragment))
	return p
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	check(p.t, chromedp.Do(p.ctx, steps...))
}

// eval returns the value of a script, in which $ is querySelector.
func eval[T any](p *tab, script string) (T, error) {
	return chromedp.Run(p.ctx, chromedp.Evaluate[T]("{ const $ = (s) => document.querySelector(s); "+script+" }"))
}

// waitUntil waits for a JavaScript condition. The format's %s stand for strings.
func (p *tab) waitUntil(format string, texts ...string) {
	p.t.Helper()
	quoted := make([]any, len(texts))
	for i, text := range texts {
		literal, err := json.Marshal(text)
		check(p.t, err)
		quoted[i] = literal
	}
	condition := fmt.Sprintf(format, quoted...)
	for deadline := time.Now().Add(patience); ; time.Sleep(30 * time.Millisecond) {
		holds, err := eval[bool](p, "Boolean("+condition+")")
		if holds {
			return
		}
		if time.Now().After(deadline) {
			text, _ := eval[string](p, "document.body.innerText")
			p.t.Fatalf("never true: %s (%v). The page reads:\n%s", condition, err, text)
		}
	}
}

// see waits until an element is in sight, and shows all the texts.
func (p *tab) see(selector string, texts ...string) {
	p.t.Helper()
	p.waitUntil("$(%s).checkVisibility()", selector)
	for _, text := range texts {
		p.waitUntil("$(%s).innerText.includes(%s)", selector, text)
	}
}

// count waits until a selector matches n elements.
func (p *tab) count(selector string, n int) {
	p.t.Helper()
	p.waitUntil("document.querySelectorAll(%s).length == %s", selector, fmt.Sprint(n))
}

func (p *tab) press(keys string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys))
}

// tabTo presses Tab until an element has the focus, so all that a test uses is within a keyboard's reach.
func (p *tab) tabTo(selector string) {
	p.t.Helper()
	p.see(selector)
	for range 100 {
		there, err := eval[bool](p, fmt.Sprintf("document.activeElement === $(%q)", selector))
		check(p.t, err)
		if there {
			return
		}
		p.press(kb.Tab)
	}
	p.t.Fatalf("Tab never reaches %s", selector)
}

// write replaces the text of the field that has the focus.
func (p *tab) write(text string) {
	p.t.Helper()
	p.waitUntil("!document.activeElement.select()")
	_, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text})
	check(p.t, err)
}

// enter goes to an element, writes the text if there is one, and presses Enter.
func (p *tab) enter(selector, text string) {
	p.t.Helper()
	p.tabTo(selector)
	if text != "" {
		p.write(text)
	}
	p.press(kb.Enter)
}

// visit goes to a view.
func (p *tab) visit(view string) {
	p.t.Helper()
	p.see("#nav")
	p.do(chromedp.Click(chromedp.CSS(`nav a[href="#` + view + `"]`)))
	p.see("#view-" + view)
}

// centre returns the middle of an element in the window.
func (p *tab) centre(selector string) [2]float64 {
	p.t.Helper()
	point, err := eval[[2]float64](p, fmt.Sprintf("const r = $(%q).getBoundingClientRect(); [r.x + r.width / 2, r.y + r.height / 2]", selector))
	check(p.t, err)
	return point
}
