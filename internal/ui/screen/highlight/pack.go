//go:build ignore

// Pack writes lexers.zip: chroma's definitions of the languages that mugen
// colours, with chroma's licence. Each entry's comment lists the names that its
// language goes by.
package main

import (
	"archive/zip"
	"bytes"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
)

const languages = `bash c c++ c# clojure cmake console css dart docker elixir erlang fish go graphql
	haskell hcl html ini java javascript json jsx julia kotlin lua makefile nginx nix ocaml perl php
	powershell protobuf python r ruby rust scala sql swift terraform toml typescript xml yaml zig`

func main() {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	add := func(name, comment string, data []byte) {
		must(must(w.CreateHeader(&zip.FileHeader{Name: name, Comment: comment, Method: zip.Deflate})).Write(data))
	}
	dir := must(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/alecthomas/chroma/v2").Output())
	add("COPYING", "", must(os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "COPYING"))))
	for _, language := range strings.Fields(languages) {
		lexer := lexers.Get(language).(*chroma.RegexLexer)
		if language == "go" {
			lexer = withPlainRawStrings(lexer)
		}
		add(language+".xml", names(lexer.Config()), must(chroma.Marshal(lexer)))
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile("lexers.zip", packed.Bytes(), 0o644); err != nil {
		log.Fatal(err)
	}
}

func names(c *chroma.Config) string {
	names := append([]string{strings.ReplaceAll(c.Name, " ", "-")}, c.Aliases...)
	for _, pattern := range c.Filenames {
		if extension, ok := strings.CutPrefix(pattern, "*."); ok {
			names = append(names, extension)
		}
	}
	return strings.ToLower(strings.Join(names, " "))
}

// withPlainRawStrings replaces the Go lexer's one rule that cannot be written
// as XML: it looks for templates in raw strings.
func withPlainRawStrings(lexer *chroma.RegexLexer) *chroma.RegexLexer {
	rules := must(lexer.Rules()).Clone()
	for i, rule := range rules["root"] {
		if strings.Contains(rule.Pattern, "`") {
			rules["root"][i].Type = chroma.LiteralString
		}
	}
	return chroma.MustNewLexer(lexer.Config(), func() chroma.Rules { return rules })
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
