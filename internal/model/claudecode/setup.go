package claudecode

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"mugen/internal/model"
)

// A setup is all that is fixed when a process starts.
type setup struct {
	model.Request      // without Blocks
	transcript    bool // Claude Code saves the session
	quiet         bool // no hooks and no debug log
}

func (s setup) equal(other setup) bool { return reflect.DeepEqual(s, other) }

// reusable reports whether one process may serve many conversations, which is so
// if it leaves no trace of any.
func (s setup) reusable() bool { return s.quiet }

// An option is a flag with its value, if it takes one.
type option []string

// dispensable lists the flags that mugen can do without, on a version of Claude
// Code that does not know them.
var dispensable = []string{"--thinking-display", "--effort", "--debug-file", "--disable-slash-commands"}

func (s setup) options(u userConfig) []option {
	builtIn := ""
	if s.WebSearch {
		builtIn = webSearch
	}
	options := []option{
		{"-p"}, {"--input-format", "stream-json"}, {"--output-format", "stream-json"},
		{"--verbose"}, {"--include-partial-messages"},
		{"--model", s.Pick.ID()},
		{"--strict-mcp-config"}, {"--disable-slash-commands"},
		{"--tools", builtIn},
		{"--allowedTools", toolPrefix + "*," + webSearch}, {"--permission-mode", "dontAsk"},
		{"--setting-sources", "user"}, {"--settings", s.settings(u)},
	}
	if s.Pick.Effort != "" {
		options = append(options, option{"--effort", string(s.Pick.Effort)})
	}
	if len(s.Tools) > 0 {
		options = append(options, option{"--mcp-config", mcpConfig})
	}
	if s.Role != model.Summary {
		options = append(options, option{"--thinking-display", "summarized"})
	}
	if !s.transcript {
		options = append(options, option{"--no-session-persistence"})
	}
	return options
}

// settings returns what overrides the user's settings.json. That file beats the
// process's environment, so the switches are given here too, and the other
// payers that it names are blanked.
func (s setup) settings(u userConfig) string {
	env := s.switches()
	var helper *string
	for _, name := range u.withheld() {
		if name == keyHelper {
			helper = new("")
		} else if u.inFile[name] != "" {
			env[name] = ""
		}
	}
	settings, _ := json.Marshal(struct {
		Env          map[string]string `json:"env"`
		APIKeyHelper *string           `json:"apiKeyHelper,omitempty"`
		OutputStyle  string            `json:"outputStyle"`
		Language     string            `json:"language"`
		Agent        string            `json:"agent"`
		Inbound      string            `json:"crossSessionInbound"`
		Thinking     bool              `json:"alwaysThinkingEnabled"`
		Fast         bool              `json:"fastMode"`
		NoHooks      bool              `json:"disableAllHooks,omitempty"`
	}{Env: env, APIKeyHelper: helper, OutputStyle: "default", Inbound: "refuse", Thinking: true, Fast: s.Pick.Fast, NoHooks: s.quiet})
	return string(settings)
}

// switches returns the variables that mugen fixes. An empty one is off.
func (s setup) switches() map[string]string {
	switches := map[string]string{
		// One lifetime for every cache mark: a longer one may not follow a shorter.
		"CLAUDE_CODE_PROMPT_CACHE_TTL": "1h",
		// mugen bounds its tools' time and output itself.
		"CLAUDE_CODE_SDK_MCP_TOOL_IDLE_TIMEOUT": "0",
		"MCP_TOOL_TIMEOUT":                      "2000000000",
		"MAX_MCP_OUTPUT_TOKENS":                 "500000",
		"ENABLE_TOOL_SEARCH":                    "false",
		"CLAUDE_CODE_TOTAL_TOKENS_REMINDER":     "off",
		// Only Claude Code sees retry-after, so it does the asking again. It gives
		// up just when model.Retry would, and only then tells what the service said.
		"CLAUDE_CODE_MAX_RETRIES": strconv.Itoa(model.MaxTries - 1),
	}
	if s.Role == model.Summary {
		switches["CLAUDE_CODE_MAX_RETRIES"] = "0"
	}
	for _, name := range switchedOn {
		switches[name] = "1"
	}
	for _, name := range switchedOff {
		switches[name] = ""
	}
	return switches
}

var switchedOn = []string{
	// Claude Code's own context would break the cached prefix, and mislead the model.
	"CLAUDE_CODE_DISABLE_CLAUDE_MDS", "CLAUDE_CODE_DISABLE_ATTACHMENTS", "CLAUDE_CODE_DISABLE_AUTO_MEMORY",
	"CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS", "CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO",
	"CLAUDE_CODE_DISABLE_ADVISOR_TOOL", "CLAUDE_AGENT_SDK_MCP_NO_PREFIX",
	// What happens next is for mugen to decide.
	"DISABLE_AUTO_COMPACT", "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "CLAUDE_CODE_NO_MODEL_FALLBACK",
	"CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK", "CLAUDE_CODE_DISABLE_REFUSAL_RETRY", "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK",
	"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER",
}

var switchedOff = []string{
	"CLAUDE_CODE_SIMPLE", // would ignore the sign-in
	// These would change the request.
	"FORCE_PROMPT_CACHING_5M", "DISABLE_PROMPT_CACHING", "DISABLE_PROMPT_CACHING_OPUS", "DISABLE_PROMPT_CACHING_SONNET",
	"DISABLE_PROMPT_CACHING_HAIKU", "DISABLE_PROMPT_CACHING_FABLE", "CLAUDE_CODE_MESSAGES_PROMPT_CACHE_TTL",
	"CLAUDE_CODE_EFFORT_LEVEL", "CLAUDE_CODE_DISABLE_THINKING", "MAX_THINKING_TOKENS",
	"CLAUDE_CODE_MAX_OUTPUT_TOKENS", "CLAUDE_CODE_MAX_TURNS", "CLAUDE_CODE_EXTRA_BODY",
}

// passedOn lists the variables of Claude Code's that it gets as the user set
// them: they say where the sign-in is, and how to reach the service.
var passedOn = []string{
	"CLAUDE_CONFIG_DIR", "CLAUDE_SECURESTORAGE_CONFIG_DIR", planVariable, "CLAUDE_CODE_TMPDIR",
	addressVariable, headersVariable, "CLAUDE_STREAM_IDLE_TIMEOUT_MS", "CLAUDE_CODE_CERT_STORE",
	"CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY", "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE",
}

// environ returns a process's environment. Of Claude Code's variables it has only
// those passed on: others would pay in the plan's place or, if mugen itself runs
// inside Claude Code, make the child part of that session.
func (s setup) environ() []string {
	switches := s.switches()
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		_, fixed := switches[name]
		claudes := strings.HasPrefix(name, "CLAUDE_") || strings.HasPrefix(name, "ANTHROPIC_") || name == "CLAUDECODE"
		return fixed || claudes && !slices.Contains(passedOn, name)
	})
	for _, name := range slices.Sorted(maps.Keys(switches)) {
		if switches[name] != "" {
			env = append(env, name+"="+switches[name])
		}
	}
	return env
}
