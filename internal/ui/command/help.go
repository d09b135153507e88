package command

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"mugen/internal/ui/keys"
)

// ShellHelp describes "!COMMAND".
const ShellHelp = "Run it where mugen was started; the model sees it next turn"

func helpTopics(*Runner) []string {
	topics := []string{"commands", "keys"}
	for _, binding := range keys.Table {
		if !slices.Contains(topics, binding.Topic) {
			topics = append(topics, binding.Topic)
		}
	}
	return topics
}

// help shows everything, or a topic: the commands, the keys, one group of keys
// or one command.
func (r *Runner) help(_ context.Context, topic string) (Outcome, error) {
	topic = strings.ToLower(strings.TrimPrefix(topic, "/"))
	var b strings.Builder
	columns := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	heading := ""
	row := func(under, label, help string, topics ...string) {
		if topic != "" && !slices.Contains(topics, topic) {
			return
		}
		if heading != under {
			heading = under
			fmt.Fprintf(columns, "\n%s\n", heading)
		}
		fmt.Fprintf(columns, "  %s\t%s\n", label, help)
	}
	for _, binding := range keys.Table {
		row("Keys: "+binding.Topic, binding.Label, binding.Help, "keys", binding.Topic)
	}
	for _, slash := range Table() {
		row("Commands", slash.Usage(), slash.Help, "commands", slash.Name)
	}
	row("Commands", "!COMMAND", ShellHelp, "commands", "!")
	if heading == "" {
		return Outcome{}, fmt.Errorf("there is no help on %q: try a command's name, or %s", topic, strings.Join(helpTopics(r), ", "))
	}
	err := columns.Flush()
	return Outcome{Text: strings.Trim(b.String(), "\n")}, err
}
