package report

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

var update = flag.Bool("update", false, "with SLUICE_TEST_OUTSIDE=1, write docs/report.png")

// look is what the browser made of a page.
type look struct {
	// Overflowing are the elements that stick out of the page or their card, and Faint those with too little contrast.
	Overflowing, Faint []string
	// Foreign counts the elements that only users' text could have made.
	Foreign int
	Dark    bool
	Text    string
}

// lookScript takes contrast as WCAG 2 defines it, and wants its level AA.
const lookScript = `(() => {
	document.querySelectorAll("details").forEach(d => d.open = true)
	const luminance = color => color.match(/[\d.]+/g).slice(0, 3).map(c => c / 255)
		.map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
		.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0)
	const behind = e => {
		const color = getComputedStyle(e).backgroundColor
		return color == "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : luminance(color)
	}
	const contrast = e => {
		const pair = [luminance(getComputedStyle(e).color) + 0.05, behind(e) + 0.05]
		return Math.max(...pair) / Math.min(...pair)
	}
	const sticksOut = e => {
		const box = e.getBoundingClientRect(), limit = (e.parentElement.closest(".card") ?? document.documentElement).getBoundingClientRect()
		return box.width > 0 && !e.parentElement.closest(".scroll") && (box.left < limit.left || box.right > limit.right)
	}
	const all = [...document.body.querySelectorAll("*")], named = found => found.slice(0, 5).map(e => e.outerHTML.slice(0, 100))
	const root = document.documentElement
	return {
		Overflowing: named(all.filter(sticksOut).concat(root.scrollWidth > root.clientWidth ? [root] : [])),
		Faint: named(all.filter(e => contrast(e) < (e.matches(".bar") ? 3 : 4.5))),
		Foreign: document.querySelectorAll("script, img, link, i, u").length,
		Dark: behind(document.body) < 0.5,
		Text: document.body.innerText,
	}
})()`

func TestInChromium(t *testing.T) {
	if os.Getenv("SLUICE_TEST_OUTSIDE") != "1" {
		t.Skip("SLUICE_TEST_OUTSIDE=1 runs this in Chromium")
	}
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("SLUICE_TEST_OUTSIDE=1 needs chromium on the PATH: %v", err)
	}
	w := newWorld(t)
	plain, withValues := samplePages(t)
	pages := map[string]string{"/sample": plain, "/values": withValues, "/hostile": hostilePage(t), "/empty": w.html(time.Now())}
	words := map[string][]string{
		"/sample":  {"Needs attention", "price_list", `"***" is not a number`},
		"/values":  {"Needs attention", "price_list", "on request"},
		"/hostile": {hostileMarkup, `pay\u202e001\x1b[2J`},
		"/empty":   {"No datasets yet"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, pages[r.URL.Path]) }))
	defer server.Close()

	ctx, cancel := chromedp.NewExecAllocator(t.Context(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-lcd-text", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)...)
	defer cancel()
	var mutex sync.Mutex
	var requested, visited []string
	ctx, cancel = chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		sent, ok := event.(*network.EventRequestWillBeSent)
		if ok {
			mutex.Lock()
			defer mutex.Unlock()
			requested = append(requested, sent.Request.URL)
		}
	}))
	defer cancel()
	visit := func(name, scheme string, width, height int64) {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		w.must(err)
		w.must(chromedp.Do(ctx, chromedp.EmulateViewport(width, height), chromedp.Navigate(server.URL+name)))
		visited = append(visited, server.URL+name)
	}

	for name := range pages {
		for _, scheme := range []string{"light", "dark"} {
			for _, width := range []int64{1280, 700, 360} {
				visit(name, scheme, width, 800)
				seen, err := chromedp.Run(ctx, chromedp.Evaluate[look](lookScript))
				w.must(err)
				wantInOrder(t, seen.Text, words[name]...)
				seen.Text = ""
				if len(seen.Overflowing)+len(seen.Faint)+seen.Foreign > 0 || seen.Dark != (scheme == "dark") {
					t.Errorf("%s, %s, %d wide: %+v", name, scheme, width, seen)
				}
			}
		}
	}
	if *update {
		visit("/sample", "light", 1280, 1048)
		picture, err := chromedp.Run(ctx, chromedp.CaptureScreenshot())
		w.must(err)
		w.must(os.WriteFile("../../docs/report.png", picture, 0o644))
	}
	mutex.Lock()
	defer mutex.Unlock()
	if !slices.Equal(requested, visited) {
		t.Errorf("the browser asked for %q, want only %q", requested, visited)
	}
}
