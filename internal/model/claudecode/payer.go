package claudecode

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mugen/internal/model"
	"mugen/internal/sys/home"
)

// The rule here: mugen withholds only what it can see, and checks what Claude
// Code then reports. So it never takes a credential away unawares, which would
// leave the plan's token to go to that credential's address.

const (
	addressVariable = "ANTHROPIC_BASE_URL"
	headersVariable = "ANTHROPIC_CUSTOM_HEADERS"
	planVariable    = "CLAUDE_CODE_OAUTH_TOKEN"
	keyHelper       = "apiKeyHelper"

	unseenPlace = "Claude Code's managed settings, its wrapper or ~/.claude.json"
)

// otherPayers lists what would have something other than the plan billed.
var otherPayers = []string{
	"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR", keyHelper,
	"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_MANTLE", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY",
	"CLAUDE_CODE_USE_ANTHROPIC_AWS", "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "CLAUDE_CODE_USE_GATEWAY",
}

var (
	offValue         = regexp.MustCompile(`(?i)^\s*(0|false|no|off)\s*$`)
	credentialHeader = regexp.MustCompile(`(?im)^\s*(authorization|x-api-key)\s*:`)
)

// A userConfig is the variables that the user has set for Claude Code, in the
// shell and in its settings.json. The key helper counts as one.
type userConfig struct {
	path   string
	inFile map[string]string
}

// readUserConfig reads the settings in Claude Code's directory. What it cannot
// read is not withheld, and so is refused if Claude Code reports it.
func readUserConfig(dir string) userConfig {
	u := userConfig{path: filepath.Join(dir, "settings.json"), inFile: map[string]string{}}
	data, _ := os.ReadFile(u.path)
	var settings struct {
		Env       map[string]any `json:"env"`
		KeyHelper string         `json:"apiKeyHelper"`
	}
	_ = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &settings)
	for name, value := range settings.Env {
		if value != nil {
			u.inFile[name] = fmt.Sprint(value)
		}
	}
	u.inFile[keyHelper] = settings.KeyHelper
	return u
}

// get returns a variable as Claude Code would see it: the file beats the shell.
func (u userConfig) get(name string) string {
	if value, ok := u.inFile[name]; ok {
		return value
	}
	return os.Getenv(name)
}

// placeOf says where a variable is set.
func (u userConfig) placeOf(name string) string {
	switch {
	case u.inFile[name] != "":
		return home.Shorten(u.path)
	case os.Getenv(name) != "":
		return "your shell"
	}
	return unseenPlace
}

// withheld lists the other payers that the user has set. One in the shell counts
// even if the file blanks it, since Claude Code ignores a file with a mistake in it.
func (u userConfig) withheld() []string {
	return slices.DeleteFunc(slices.Clone(otherPayers), func(name string) bool {
		return isOff(name, u.inFile[name]) && isOff(name, os.Getenv(name))
	})
}

// isOff knows that "0" turns a provider's switch off, but is a key like any other.
func isOff(name, value string) bool {
	return strings.TrimSpace(value) == "" || strings.HasPrefix(name, "CLAUDE_CODE_USE_") && offValue.MatchString(value)
}

// A payer is Claude Code's report of who pays for its requests.
type payer struct {
	Provider    string `json:"apiProvider"`      // "firstParty", "bedrock" ...
	KeySource   string `json:"apiKeySource"`     // of an API key
	TokenSource string `json:"tokenSource"`      // of a token, unless that is a plan's saved sign-in
	Plan        string `json:"subscriptionType"` // set for a plan's saved sign-in
	address     string // "" for Anthropic's
}

func (p payer) hasPlanToken() bool { return strings.HasPrefix(p.TokenSource, planVariable) }

// onPlan reports whether a plan pays. After a sign-in to the Console, none does.
func (p payer) onPlan() bool {
	unreported := p.Provider == "" && p.KeySource == "" // by an older version
	return p.Plan != "" || p.hasPlanToken() || unreported
}

// check refuses a payer that the user has not signed in as, and an address that
// was meant for another credential.
func (p payer) check(u userConfig) error {
	if p.Provider != "" && p.Provider != "firstParty" {
		return wouldBill("the provider "+p.Provider, unseenPlace)
	}
	for _, source := range []string{p.KeySource, p.TokenSource} {
		if slices.Contains(otherPayers, source) {
			return wouldBill("an API key (from "+source+")", unseenPlace)
		}
	}
	if credentialHeader.MatchString(u.get(headersVariable)) {
		return wouldBill("an API key (from "+headersVariable+")", u.placeOf(headersVariable))
	}
	gateway, withheld := model.Gateway(p.address), u.withheld()
	if gateway == "" || len(withheld) == 0 || p.isOwnProxy(u) {
		return nil
	}
	return model.Failf(model.Unusable, "your Claude sign-in would be sent to %s (%s, in %s) in place of %s (in %s). "+
		"To use your plan, unset the address. To pay with a key there, export the address and ANTHROPIC_API_KEY and run mugen --api. "+
		"If that address should get your sign-in, unset %[4]s",
		gateway, addressVariable, u.placeOf(addressVariable), withheld[0], u.placeOf(withheld[0]))
}

// isOwnProxy reports whether the user has exported a plan's token together with
// an address on this computer. That pairs the two, whatever keys are set besides.
func (p payer) isOwnProxy(u userConfig) bool {
	address, err := url.Parse(p.address)
	if err != nil || !p.hasPlanToken() || u.inFile[addressVariable] != "" {
		return false
	}
	return address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
}

func wouldBill(what, place string) *model.Failure {
	return model.Failf(model.Unusable, "Claude Code would bill %s and not your plan. Take it out of %s, or use mugen --api", what, place)
}

// payerOf puts together a process's answers to initialize and get_status. An
// older version gives neither.
func payerOf(greeting, status controlResponse, u userConfig) payer {
	p := greeting.Response.Account
	for _, section := range status.Response.Sections {
		for _, row := range section.Rows {
			if row.Label == "Anthropic base URL" {
				p.address = row.Value
			}
		}
	}
	p.address = cmp.Or(p.address, u.get(addressVariable))
	return p
}
