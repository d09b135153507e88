package fakeapi

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func picture(mediaType string, width int) string {
	var b bytes.Buffer
	_ = png.Encode(&b, image.NewGray(image.Rect(0, 0, width, 1))) // a buffer takes every write
	return fmt.Sprintf(`{"type":"image","source":{"type":"base64","media_type":%q,"data":%q}}`, mediaType, base64.StdEncoding.EncodeToString(b.Bytes()))
}

func TestRefusesWhatTheServiceRefuses(t *testing.T) {
	const tool, auto = `{"name":"t","input_schema":{"type":"object"}}`, `"cache_control":{"type":"ephemeral"},`
	hi, hour, wide := user(text("Hi.")), marked("1h", text("a")), picture("image/png", 2001)
	c := newClient(t)
	for _, bad := range []struct{ why, body string }{
		{"not JSON", request("", hi)[1:]},
		{"not JSON", request("", user(`{"type":"text","text":"`+"\xff"+`"}`))},
		{"not JSON with messages", request("")},
		{"temperature", request(`"temperature":1,`, hi)},
		{"budgets", request(`"thinking":{"type":"enabled","budget_tokens":1024},`, hi)},
		{"effort", request(`"output_config":{"effort":"huge"},`, hi)},
		{"max_tokens", strings.Replace(request("", hi), "100", "128001", 1)},
		{"prompt is too long", request("", user(text(strings.Repeat("x", 4*maxPrompt+1))))},
		{"not unique", request(`"tools":[`+tool+`,`+tool+`],`, hi)},
		{"invalid", request(`"tools":[{"name":"a.b","input_schema":{"type":"object"}}],`, hi)},
		{"input_schema", request(`"tools":[{"name":"t","input_schema":{}}],`, hi)},
		{"is empty", request("", user())},
		{"non-whitespace", request("", user(text(" \n")))},
		{"non-whitespace", request(`"system":[`+text(" ")+`],`, hi)},
		{"must end with the user's", request("", hi, assistant(text("Well")))},
		{"no tool_result", request("", hi, assistant(use("a"), use("b")), user(result("a"), text("And?")))},
		{"no tool_result", request("", hi, assistant(use("a")), user(text("First this."), result("a")))},
		{"answer every tool_use", request("", hi, assistant(use("a"), use("b")), user(result("a")))},
		{"no tool_use", request("", user(result("a")))},
		{"must have content", request("", hi, assistant(use("a")), user(`{"type":"tool_result","tool_use_id":"a","is_error":true}`))},
		{"must be an object", request("", hi, assistant(strings.Replace(use("a"), "{}", "[]", 1)), user(result("a")))},
		{"maximum of 4", request("", user(hour, hour, hour, hour, hour))},
		{"maximum of 4", request(auto, user(hour, hour, hour, hour, text("b")))},
		{"another ttl", request(auto, user(hour))},
		{"1h must not come after", request("", user(marked("5m", text("a")), hour))},
		{"image", request("", user(picture("image/jpeg", 1)))},
		{"image", request("", user(picture("image/png", 8001)))},
		{"image", request("", user(slices.Repeat([]string{wide}, 21)...))},
		{"too many images", request("", user(slices.Repeat([]string{picture("image/png", 1)}, 601)...))},
	} {
		c.refused(bad.body, bad.why)
	}
	c.accepted(request(auto+`"tools":[`+tool+`],`, user(hour, hour, hour), assistant(use("a"), use("b")), user(result("b"), result("a"), text("And?"))))
	c.accepted(request("", user(slices.Repeat([]string{wide}, 20)...)))
	if status, _ := c.post("another-dummy-key", request("", hi)); status != http.StatusUnauthorized {
		t.Errorf("another key got status %d", status)
	}
}

func TestThinkingIsBoundToAllBeforeIt(t *testing.T) {
	const head = `"system":"Be brief.","tools":[{"name":"t","description":"Old.","input_schema":{"type":"object"}}],`
	c, view := newClient(t), text("The view.")
	c.Script(Turn, Think("Hmm."))
	thinking := c.accepted(request(head, user(view))).Get("content.0").Raw
	replay := request(head, user(view), assistant(thinking, use("a")), user(result("a")))

	c.accepted(replay)
	c.accepted(strings.Replace(replay, view, marked("1h", view), 1))
	c.accepted(strings.Replace(replay, `"system"`, `"output_config":{"effort":"low"},"system"`, 1))
	for _, changed := range []string{"Be brief.", "Old.", "The view.", "Hmm."} {
		c.refused(strings.Replace(replay, changed, "Changed.", 1), "bound to a different conversation")
	}
	c.refused(strings.Replace(replay, thinking, marked("1h", thinking), 1), "cannot have cache_control")
}

func TestEachModelTakesItsOwnFields(t *testing.T) {
	const adaptive, budget = `"thinking":{"type":"adaptive"},`, `"thinking":{"type":"enabled","budget_tokens":1024},`
	ask := func(model string, maxTokens int, fields string) string {
		return fmt.Sprintf(`{"model":%q,"max_tokens":%d,%s"messages":[%s]}`, model, maxTokens, fields, user(text("Hi.")))
	}
	c := newClient(t)
	c.refused(ask("claude-haiku-4-5-20251001", 2000, adaptive), "adaptive")
	c.refused(ask("claude-haiku-4-5", 1024, budget), "less than max_tokens")
	c.refused(ask("claude-sonnet-4-5", 64_001, ""), "max_tokens")
	c.refused(ask("claude-sonnet-4-5", 1, `"output_config":{"effort":"low"},`), "effort")
	c.refused(ask("claude-sonnet-4-5", 1, `"tools":[{"type":"web_search_20260318","name":"web_search"}],`), "allowed_callers")
	c.refused(ask("claude-opus-4-6", 1, `"output_config":{"effort":"xhigh"},`), "effort")
	c.refused(ask("claude-sonnet-5-5", 1, `"speed":"fast",`), "speed")
	c.refused(ask("claude-opus-5-5[1m]", 1, ""), "model")
	c.accepted(ask("claude-haiku-4-5", 2000, budget))
	c.accepted(ask("claude-opus-4-6", 128_000, adaptive+`"output_config":{"effort":"max"},`))
}

func TestSearchWithNoResultLimitsWhatFollows(t *testing.T) {
	const (
		inCode = `"tools":[{"type":"web_search_20260318","name":"web_search"}],`
		direct = `"tools":[{"type":"web_search_20260318","name":"web_search","allowed_callers":["direct"]}],`
		search = `{"type":"server_tool_use","id":"s","name":"web_search","input":{}}`
	)
	c, hi, both := newClient(t), user(text("Hi.")), assistant(search, use("a"))
	c.refused(request(inCode, hi, both, user(result("a"))), "container")
	c.refused(request(direct, hi, both, user(result("a"), text("And?"))), "only tool_result")
	c.refused(request(direct, hi, assistant(search, text("So far "))), "trailing whitespace")
	c.accepted(request(direct, hi, both, user(result("a"))))
	c.accepted(request(inCode+`"container":"c",`, hi, both, user(result("a"))))
}
