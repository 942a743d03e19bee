// Package pagetest drives the page of celgate serve in headless Chromium, against
// the built binary and a scripted reviewer. To see each view in light, in dark
// and at phone width:
//
//	go test ./cmd/celgate/pagetest -run TestLayout -screenshots /some/folder
//
// Its live-light.png is docs/images/page.png.
package pagetest
