package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// takes checks the number of a command's arguments.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) >= least && len(args) <= most:
			return nil
		case cmd.HasSubCommands():
			return noSuchCommand(cmd, args[0], "")
		}
		return fmt.Errorf("type %s %s", cmd.Parent().CommandPath(), cmd.Use)
	}
}

// chatArgs refuses the ways in which a message is mistyped on the command line.
func chatArgs(cmd *cobra.Command, args []string) error {
	switch message := cmd.Flag("print"); {
	case message.Changed && (len(args) > 0 || message.Value.String() == "--api"):
		return errors.New(`-p takes one message, in quotes and right after it: mugen -p "fix the bug"`)
	case len(args) > 0:
		return noSuchCommand(cmd, args[0], ", or send a message with mugen -p TEXT")
	}
	return nil
}

func noSuchCommand(parent *cobra.Command, name, otherwise string) error {
	parent.SuggestionsMinimumDistance = 2
	if near := parent.SuggestionsFor(name); len(near) > 0 {
		return fmt.Errorf("there is no command %q: did you mean %s?", name, strings.Join(near, " or "))
	}
	return fmt.Errorf("there is no command %q: see %s --help%s", name, parent.CommandPath(), otherwise)
}

func pointToHelp(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w: see %s --help", err, cmd.CommandPath())
}
