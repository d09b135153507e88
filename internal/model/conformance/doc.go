// Package conformance tests what every model.Backend must do alike. Each test
// runs on package api and on the real Claude Code, against the fake API.
package conformance
