package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/ui/command"
	"mugen/internal/ui/keys"
)

var update = flag.Bool("update", false, "write the manual's tables from the code")

// wantTable checks the rows under a table's header in a page of the manual.
func wantTable(t *testing.T, page, header string, rows [][]string) {
	t.Helper()
	path := "../../docs/" + page
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	at := regexp.MustCompile(regexp.QuoteMeta(header) + `\n.*\n((?:\|.*\n)*)`).FindSubmatchIndex(text)
	if at == nil {
		t.Fatalf("%s has no table %s", page, header)
	}
	var want strings.Builder
	for _, row := range rows {
		want.WriteString("| " + strings.Join(row, " | ") + " |\n")
	}
	if *update {
		if err := os.WriteFile(path, fmt.Appendf(nil, "%s%s%s", text[:at[2]], &want, text[at[3]:]), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(text[at[2]:at[3]]) != want.String() {
		t.Errorf("%s is out of date: run this test with -update. It should have\n%s", page, &want)
	}
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}

func TestTheManualsTablesMatchTheCode(t *testing.T) {
	var bindings, slashes, subcommands, variables, models [][]string
	for _, b := range keys.Table {
		bindings = append(bindings, []string{b.Topic, code(b.Label), b.Help})
	}
	for _, s := range command.Table() {
		slashes = append(slashes, []string{code(s.Usage()), s.Help})
	}
	for _, c := range rootCommand().Commands() {
		if !c.Hidden {
			subcommands = append(subcommands, []string{code("mugen " + c.Use), c.Short})
		}
	}
	for _, v := range new(settings).variables() {
		variables = append(variables, []string{code(v.name), code(v.fallback), v.help})
	}
	for _, m := range chat.Models {
		models = append(models, []string{code(m.Label), code(m.ID), fmt.Sprint(m.Price.Input), fmt.Sprint(m.Price.Output), fmt.Sprint(m.Price.CacheRead)})
	}
	wantTable(t, "keys.md", "| For | Keys | Do |", bindings)
	wantTable(t, "keys.md", "| Type | Does |", append(slashes, []string{code("!COMMAND"), command.ShellHelp}))
	wantTable(t, "keys.md", "| Run | Does |", subcommands)
	wantTable(t, "settings.md", "| Variable | Default | Sets |", variables)
	wantTable(t, "settings.md", "| Label | Id | Input | Output | Cache read |", models)
}
