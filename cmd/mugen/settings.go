package main

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/store/layout"
	"mugen/internal/sys/home"
)

// settings is what the environment asks for.
type settings struct {
	dir, work, rules      string
	pick, compactor       chat.Pick
	jobs                  int // 0 leaves it to the backend
	api, sync, plain      bool
	noColor               bool
	claude, ssh           string
	transcripts, debugDir string
	maxTokens             int
	webSearch             string // the API's tool type; empty if searching is off
	apiKey, baseURL       string
}

// A variable is one setting. An empty value counts as unset.
type variable struct {
	name, fallback string
	set            func(value string) error
	help           string
}

// variables lists the settings in the order they are read.
func (s *settings) variables() []variable {
	return []variable{
		{"MUGEN_DIR", "~/.mugen", directory(&s.dir), "The data dir, which holds one chat"},
		{"MUGEN_WORK", "", directory(&s.work), "Where tools run, if not `work` in the data dir"},
		{"MUGEN_RULES", "", path(&s.rules), "Your standing instructions, if not `rules.md` in the data dir"},
		{"MUGEN_PICK", "opus-5.5:medium:slow", pick(&s.pick, "medium"), "Model, effort and speed (slow or fast) until /model or /effort; later parts may be left out"},
		{"MUGEN_COMPACTOR", "haiku-5.5:high:slow", pick(&s.compactor, "high"), "The summariser, in the same form"},
		{"MUGEN_JOBS", "", number(&s.jobs, 256), "Summaries at once, if not 8 on Claude Code and 48 on the API"},
		{"MUGEN_WIRE", "claude", either(&s.api, "claude", "api"), "The backend: claude, or api as with --api"},
		{"MUGEN_CLAUDE", "claude", text(&s.claude), "The Claude Code program"},
		{"MUGEN_SSH", "ssh", text(&s.ssh), "The ssh program"},
		{"MUGEN_TRANSCRIPTS", "chat", oneOf(&s.transcripts, "chat", "all", "none"), "Which calls Claude Code saves as sessions: chat, all (summaries too) or none"},
		{"MUGEN_DEBUG_DIR", "", directory(&s.debugDir), "Where Claude Code writes a debug log of each call"},
		{"MUGEN_SYNC", "1", either(&s.sync, "0", "1"), "0 stops flushing each write to the disk, at the risk of the last ones in a power cut"},
		{"MUGEN_PLAIN", "0", either(&s.plain, "0", "1"), "1 gives line mode in place of the full screen"},
		{"NO_COLOR", "", func(string) error { s.noColor = true; return nil }, "Any value turns colour off"},
		{"MUGEN_MAX_TOKENS", "64000", number(&s.maxTokens, 128_000), "The most tokens in one response on the API, thinking included"},
		{"MUGEN_WEB_SEARCH", "web_search_20260318", s.setWebSearch, "The API's web search tool type, or off for both backends"},
		{"ANTHROPIC_API_KEY", "", text(&s.apiKey), "The key, used only with --api"},
		{"ANTHROPIC_BASE_URL", "", address(&s.baseURL), "Another address for the API, on both backends"},
	}
}

// load reads the environment. A bad value is an error that names its variable.
func (s *settings) load() error {
	for _, v := range s.variables() {
		value := strings.TrimSpace(os.Getenv(v.name))
		if value == "" {
			value = v.fallback
		}
		if value == "" {
			continue
		}
		if err := v.set(value); err != nil {
			return fmt.Errorf("%s: %w", v.name, err)
		}
	}
	if s.work == "" {
		s.work = filepath.Join(s.dir, layout.Work)
	}
	if s.rules == "" {
		s.rules = filepath.Join(s.dir, layout.Rules)
	}
	return nil
}

func (s *settings) setWebSearch(value string) error {
	value = strings.ToLower(value)
	switch {
	case value == "off":
	case strings.HasPrefix(value, "web_search_"):
		s.webSearch = value
	default:
		return fmt.Errorf("%q is neither off nor a tool type such as web_search_20260318", value)
	}
	return nil
}

func text(into *string) func(string) error {
	return func(value string) error { *into = value; return nil }
}

func path(into *string) func(string) error {
	return func(value string) (err error) {
		value, err = home.Expand(value)
		if err != nil {
			return err
		}
		*into, err = filepath.Abs(value)
		return err
	}
}

// directory is path for a directory, which need not exist yet.
func directory(into *string) func(string) error {
	return func(value string) error {
		if err := path(into)(value); err != nil {
			return err
		}
		if info, err := os.Stat(*into); err == nil && !info.IsDir() {
			return fmt.Errorf("%s is not a directory", *into)
		}
		return nil
	}
}

// address does not repeat a bad value, which may hold a password.
func address(into *string) func(string) error {
	return func(value string) error {
		if u, err := url.Parse(value); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return errors.New("this is not an address that starts with https:// or http://")
		}
		*into = value
		return nil
	}
}

func pick(into *chat.Pick, effort chat.Effort) func(string) error {
	return func(value string) (err error) {
		*into, err = chat.ParsePick(value, chat.Pick{Effort: effort})
		return err
	}
}

func number(into *int, most int) func(string) error {
	return func(value string) (err error) {
		*into, err = strconv.Atoi(value)
		if err != nil || *into < 1 || *into > most {
			return fmt.Errorf("%q is not a whole number from 1 to %d", value, most)
		}
		return nil
	}
}

func oneOf(into *string, choices ...string) func(string) error {
	return func(value string) error {
		*into = strings.ToLower(value)
		if !slices.Contains(choices, *into) {
			return fmt.Errorf("%q is not one of %s", value, strings.Join(choices, ", "))
		}
		return nil
	}
}

func either(into *bool, no, yes string) func(string) error {
	return func(value string) error {
		err := oneOf(&value, no, yes)(value)
		*into = value == yes
		return err
	}
}
