package device

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/gofrs/flock"

	"mugen/internal/chat"
	"mugen/internal/store/layout"
	"mugen/internal/sys/wholefile"
	"mugen/internal/tool/mcplink"
)

const (
	registryName = layout.Devices
	maxNameBytes = 64
)

// A Device is another computer that the user has added.
type Device struct {
	Name        string `json:"name"`        // its host name, numbered if that was taken
	Destination string `json:"destination"` // what ssh is given
}

// List returns the devices of the data dir, in the order they were added.
func List(dir string) ([]Device, error) {
	var listed, devices []Device
	if err := mcplink.ReadConfig(filepath.Join(dir, registryName), &listed); err != nil {
		return nil, fmt.Errorf("%s: %w", registryName, err)
	}
	for _, d := range listed { // the file may have been edited, or this computer renamed
		destination := strings.TrimSpace(d.Destination)
		name := cmp.Or(strings.TrimSpace(d.Name), destination)
		devices = append(devices, Device{freeName(name, devices), destination})
	}
	return devices, nil
}

// Add checks that mugen answers at an ssh destination, and records the device.
// Adding a destination again only checks it.
func Add(ctx context.Context, config Config, destination string) (Device, error) {
	host, err := config.probe(ctx, destination)
	if err != nil {
		return Device{}, err
	}
	var added Device
	err = rewrite(config.Dir, func(devices []Device) ([]Device, error) {
		if i := slices.IndexFunc(devices, func(d Device) bool { return d.Destination == destination }); i >= 0 {
			added = devices[i]
			return devices, nil
		}
		added = Device{Name: freeName(host, devices), Destination: destination}
		return append(devices, added), nil
	})
	return added, err
}

// Remove forgets the device that has this name or destination.
func Remove(dir, name string) error {
	return rewrite(dir, func(devices []Device) ([]Device, error) {
		i := find(devices, name)
		if i < 0 {
			return nil, fmt.Errorf("there is no device %q: see mugen device list", name)
		}
		return slices.Delete(devices, i, i+1), nil
	})
}

// find returns the index of a device, or -1. A name counts before a destination.
func find(devices []Device, name string) int {
	if i := slices.IndexFunc(devices, func(d Device) bool { return strings.EqualFold(d.Name, name) }); i >= 0 {
		return i
	}
	return slices.IndexFunc(devices, func(d Device) bool { return d.Destination == name })
}

// rewrite changes the registry, under a lock of its own: the chat may be open.
func rewrite(dir string, change func([]Device) ([]Device, error)) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, layout.DevicesLock))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	devices, err := List(dir)
	if err == nil {
		devices, err = change(devices)
	}
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(devices, "", "  ")
	if err != nil {
		return err
	}
	return wholefile.Write(filepath.Join(dir, registryName), append(data, '\n'))
}

// freeName returns host as a name that neither this computer nor another has.
func freeName(host string, others []Device) string {
	host = plainName(host)
	name := host
	for n := 2; strings.EqualFold(name, LocalName()) || find(others, name) >= 0; n++ {
		name = fmt.Sprintf("%s-%d", host, n)
	}
	return name
}

// LocalName returns this computer's name as a device.
func LocalName() string {
	host, _ := os.Hostname()
	return plainName(host)
}

// plainName makes a host name one harmless word, since it goes into requests.
func plainName(host string) string {
	return cmp.Or(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) || strings.ContainsRune("._-", r) {
			return r
		}
		return '-'
	}, chat.HeadBytes(host, maxNameBytes)), "localhost")
}
