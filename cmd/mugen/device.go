package main

import (
	"fmt"
	"path/filepath"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"mugen/internal/store/layout"
	"mugen/internal/sys/proc"
	"mugen/internal/tool/computer"
	"mugen/internal/tool/device"
)

func deviceCommand(s *settings) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "device",
		Short: "Let mugen work on your other computers, over ssh",
		Args:  takes(0, 0),
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		&cobra.Command{
			Use:   "add DESTINATION",
			Short: "Check an ssh destination (host, user@host or ssh://user@host:port) and add it",
			Args:  takes(1, 1),
			RunE:  s.addDevice,
		},
		&cobra.Command{
			Use:   "rm NAME",
			Short: "Remove a device",
			Args:  takes(1, 1),
			RunE:  s.removeDevice,
		},
		&cobra.Command{
			Use:   "list",
			Short: "List the devices, and try each",
			Args:  takes(0, 0),
			RunE:  s.listDevices,
		},
		&cobra.Command{
			Use:    "serve PATIENCE",
			Short:  "Run tools for the mugen at the other end of ssh",
			Hidden: true,
			Args:   takes(1, 1),
			RunE:   s.serveDevice,
		},
	)
	return cmd
}

func (s *settings) deviceConfig(groups *proc.Groups) device.Config {
	return device.Config{Dir: s.dir, SSH: s.ssh, Groups: groups}
}

func (s *settings) computerConfig(groups *proc.Groups) computer.Config {
	return computer.Config{WorkRoot: s.work, OutputDir: filepath.Join(s.dir, layout.Output), Groups: groups}
}

func (s *settings) addDevice(cmd *cobra.Command, args []string) error {
	groups := proc.NewGroups("")
	defer groups.Close()
	added, err := device.Add(cmd.Context(), s.deviceConfig(groups), args[0])
	if err != nil {
		return fmt.Errorf("cannot add %q: %w", args[0], err)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Added %s (ssh %s). Ask mugen to work there by that name.\n", added.Name, added.Destination)
	return nil
}

func (s *settings) removeDevice(cmd *cobra.Command, args []string) error {
	if err := device.Remove(s.dir, args[0]); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Removed %s.\n", args[0])
	return nil
}

func (s *settings) listDevices(cmd *cobra.Command, _ []string) error {
	groups := proc.NewGroups("")
	defer groups.Close()
	links, err := device.Check(cmd.Context(), s.deviceConfig(groups))
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s\tup\tthis computer\n", device.LocalName())
	for _, link := range links {
		state := "down"
		if link.Up {
			state = "up"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", link.Name, state, link.State)
	}
	return table.Flush()
}

// serveDevice leaves this computer's own chat, and its lock, alone.
func (s *settings) serveDevice(cmd *cobra.Command, args []string) error {
	patience, err := time.ParseDuration(args[0])
	if err != nil {
		return err
	}
	groups := proc.NewGroups("")
	defer groups.Close()
	tools := computer.New(s.computerConfig(groups)).Tools()
	return device.Serve(cmd.Context(), tools, patience, cmd.InOrStdin(), cmd.OutOrStdout())
}
