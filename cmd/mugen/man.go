package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mugen/internal/ui/command"
	"mugen/internal/ui/keys"
)

// manCommand prints the man page, from the same tables that mugen runs on.
func manCommand(s *settings) *cobra.Command {
	return &cobra.Command{
		Use:    "man",
		Short:  "Print the man page",
		Hidden: true,
		Args:   takes(0, 0),
		Run: func(cmd *cobra.Command, _ []string) {
			page, root := roff{cmd.OutOrStdout()}, cmd.Root()
			fmt.Fprintf(page, ".TH MUGEN 1 \"\" \"mugen %s\"\n", root.Version)
			page.section("NAME", "mugen - "+root.Short)
			page.section("SYNOPSIS", "mugen [--api] [-p TEXT] | mugen COMMAND")
			page.section("DESCRIPTION", root.Long)
			page.section("OPTIONS", "")
			page.flags(root)
			page.section("COMMANDS", "")
			page.commands(root)
			page.section("SLASH COMMANDS", "")
			for _, slash := range command.Table() {
				page.item(slash.Usage(), slash.Help)
			}
			page.item("!COMMAND", command.ShellHelp)
			page.section("KEYS", "")
			for _, binding := range keys.Table {
				page.item(binding.Label, binding.Help)
			}
			page.section("ENVIRONMENT", "")
			for _, v := range s.variables() {
				page.item(v.name, v.help+". Default: "+cmp.Or(v.fallback, "unset"))
			}
		},
	}
}

// A roff writes the language of man pages.
type roff struct{ io.Writer }

func (r roff) section(title, text string) {
	fmt.Fprintf(r, ".SH %s\n", title)
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		if paragraph != "" {
			fmt.Fprintf(r, ".PP\n%s\n", r.escape(paragraph))
		}
	}
}

func (r roff) item(term, text string) {
	fmt.Fprintf(r, ".TP\n\\fB%s\\fR\n%s\n", r.escape(term), r.escape(text))
}

func (roff) escape(text string) string {
	return strings.NewReplacer(`\`, `\e`, "-", `\-`, "\n", " ").Replace(text)
}

func (r roff) flags(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		name := "--" + f.Name
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		if f.Name != "help" {
			r.item(name+" "+value, usage)
		}
	})
}

func (r roff) commands(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		if !cmd.IsAvailableCommand() {
			continue
		}
		r.item(parent.CommandPath()+" "+cmd.Use, cmd.Short)
		fmt.Fprintln(r, ".RS")
		r.flags(cmd)
		r.commands(cmd)
		fmt.Fprintln(r, ".RE")
	}
}
