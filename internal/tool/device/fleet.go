// Package device runs tools on the computer that a call names: this one, or
// another, where the system's ssh starts a mugen that serves them over MCP.
package device

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/sjson"

	"mugen/internal/chat"
	"mugen/internal/tool"
	"mugen/internal/tool/mcplink"
)

// deviceSchema names no device, so that the tools stay the same, and cached,
// as devices come and go.
const deviceSchema = `{"type":"string","description":"Default: this computer"}`

// A Fleet is this computer and the user's others. It is safe for concurrent use.
type Fleet struct {
	config Config
	tools  []tool.Tool
	local  string

	mu      sync.Mutex
	devices []Device
	peers   map[Device]*mcplink.Peer
	closed  bool
	closing sync.WaitGroup
}

// Open connects to the devices in the background. local are this computer's tools.
func Open(config Config, local []tool.Tool) *Fleet {
	f := &Fleet{config: config, local: LocalName(), peers: map[Device]*mcplink.Peer{}}
	for _, t := range local {
		spec := t.ToolSpec
		spec.Schema, _ = sjson.SetRawBytes(spec.Schema, "properties.device", []byte(deviceSchema)) // fails only for a bad path
		t.ToolSpec = spec
		t.Run = f.router(t)
		f.tools = append(f.tools, t)
	}
	_, _, _ = f.refresh() // starts the dialling; a fault shows in Links
	return f
}

// Tools returns the local tools, each with an optional device parameter.
func (f *Fleet) Tools() []tool.Tool { return slices.Clone(f.tools) }

// Links returns the state of each device, this computer first.
func (f *Fleet) Links() []tool.Link {
	devices, peers, broken := f.refresh()
	links := []tool.Link{{Name: f.local, Up: true, State: "this computer"}}
	for i, d := range devices {
		links = append(links, d.link(peers[i].Err()))
	}
	if broken != nil {
		links = append(links, tool.Link{Name: registryName, State: strings.TrimPrefix(broken.Error(), registryName+": "), Failed: true})
	}
	return links
}

// AwaitFirstDial waits until each device's first attempt has ended, or ctx is done.
func (f *Fleet) AwaitFirstDial(ctx context.Context) {
	_, peers, _ := f.refresh()
	for _, peer := range peers {
		peer.AwaitFirstDial(ctx)
	}
}

// Close drops the links, which ends the commands at their far ends.
func (f *Fleet) Close() {
	f.mu.Lock()
	f.closed = true
	f.setDevices(nil)
	f.mu.Unlock()
	f.closing.Wait()
}

// refresh returns the devices and their peers. It reads the registry each time,
// which is how a change is noticed with nothing watching. While that is broken,
// the last good list stands.
func (f *Fleet) refresh() ([]Device, []*mcplink.Peer, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	devices, err := List(f.config.Dir)
	if err == nil && !f.closed {
		f.setDevices(devices)
	}
	peers := make([]*mcplink.Peer, len(f.devices))
	for i, d := range f.devices {
		peers[i] = f.peers[d]
	}
	return f.devices, peers, err
}

// setDevices keeps a peer for each of devices, and no other.
func (f *Fleet) setDevices(devices []Device) {
	f.devices = devices
	maps.DeleteFunc(f.peers, func(d Device, peer *mcplink.Peer) bool {
		gone := !slices.Contains(devices, d)
		if gone {
			f.closing.Go(peer.Close)
		}
		return gone
	})
	for _, d := range devices {
		if f.peers[d] == nil {
			dial := func(ctx context.Context) (*mcplink.Session, error) { return f.config.dial(ctx, d.Destination) }
			f.peers[d] = mcplink.Keep(dial, math.MaxInt)
		}
	}
}

func (f *Fleet) router(t tool.Tool) func(context.Context, tool.Call) tool.Result {
	return func(ctx context.Context, call tool.Call) tool.Result {
		name, err := call.Take("device")
		if err != nil {
			return tool.Failf("Not run: %v.", err)
		}
		if name == "" || strings.EqualFold(name, f.local) {
			return t.Run(ctx, call)
		}
		devices, peers, _ := f.refresh()
		i := find(devices, name)
		if i < 0 {
			return tool.Failf("There is no device %q. Open: %s. Only the user can add one (mugen device add), so don't retry.",
				chat.HeadChars(name, maxNameBytes), f.openNames())
		}
		return runFar(ctx, devices[i].Name, peers[i], t.Name, call)
	}
}

func (f *Fleet) openNames() string {
	var names []string
	for _, link := range f.Links() {
		if link.Up {
			names = append(names, link.Name)
		}
	}
	return strings.Join(names, ", ")
}

func runFar(ctx context.Context, device string, peer *mcplink.Peer, name string, call tool.Call) tool.Result {
	session, err := peer.Session(ctx)
	if err != nil {
		return tool.Failf("Cannot reach %s: %v. The call did not run. Don't wait for the device: tell the user.", device, err)
	}
	var last string // the newest output, which is all that a lost link leaves
	show := call.Output
	call.Output = func(tail string) {
		last = tail
		if show != nil {
			show(tail)
		}
	}
	result, err := callFar(ctx, session, name, call)
	if err == nil {
		return result
	}
	if last != "" {
		last = strings.TrimSuffix(last, "\n") + "\n"
	}
	return tool.Failf("%sLost the link to %s: %v. That ends its commands. The call may have had some effect: "+
		"check before you repeat it. The next call reconnects.", last, device, err)
}
