// Package sshd gives a test another computer: OpenSSH's real server on loopback.
package sshd

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"mugen/internal/testkit"
)

// A Host has its own keys and home, behind a link that a test can pull or freeze.
type Host struct {
	Home string
	// SSH is a program that runs ssh with this host's config. In that it is "far"
	// and "twin", and also "stranger", whose key it refuses.
	SSH string

	tb      testing.TB
	dir     string
	flowing sync.RWMutex // locked while the link is frozen
	mu      sync.Mutex
	conns   []net.Conn
}

// Start starts a host that has the binary mugen installed in ~/go/bin.
func Start(tb testing.TB, mugen string) *Host {
	testkit.Needs(tb, "sshd")
	h := &Host{tb: tb, dir: tb.TempDir(), Home: tb.TempDir()}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	h.must(err)
	h.configure(listener.Addr().(*net.TCPAddr).Port)
	h.must(os.MkdirAll(filepath.Join(h.Home, "go/bin"), 0o700))
	h.must(os.Symlink(mugen, filepath.Join(h.Home, "go/bin/mugen")))
	if os.Getuid() == 0 {
		h.must(os.MkdirAll("/run/sshd", 0o755)) // root's sshd insists on it
	}

	var serving sync.WaitGroup
	serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			serving.Go(func() { h.serve(conn) })
		}
	})
	tb.Cleanup(func() {
		listener.Close()
		h.Pull()
		serving.Wait()
	})
	return h
}

func (h *Host) must(err error) {
	h.tb.Helper()
	if err != nil {
		h.tb.Fatal(err)
	}
}

func (h *Host) configure(port int) {
	for _, key := range []string{"host", "user"} {
		h.must(exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", filepath.Join(h.dir, key)).Run())
	}
	write := func(name, format string) {
		text := os.Expand(format, func(name string) string {
			return map[string]string{"DIR": h.dir, "FAR": h.Home, "PORT": fmt.Sprint(port), "$": "$"}[name]
		})
		h.must(os.WriteFile(filepath.Join(h.dir, name), []byte(text), 0o700))
	}
	// The forced command is as noisy as a careless shell start-up file.
	write("sshd_config", `HostKey $DIR/host
AuthorizedKeysFile $DIR/user.pub
StrictModes no
PermitUserRC no
SetEnv HOME=$FAR PATH=/usr/bin:/bin
ForceCommand echo '{"motd": 1}'; echo warning >&2; printf 'Welcome {'; eval "$$SSH_ORIGINAL_COMMAND"
`)
	write("ssh_config", `Host stranger
	IdentityFile $DIR/host
Host far twin
	IdentityFile $DIR/user
Host *
	HostName 127.0.0.1
	Port $PORT
	IdentitiesOnly yes
	IdentityAgent none
	UserKnownHostsFile $DIR/known_hosts
	StrictHostKeyChecking accept-new
`)
	write("ssh", "#!/bin/sh\nexec ssh -F $DIR/ssh_config \"$$@\"\n")
	h.SSH = filepath.Join(h.dir, "ssh")
}

// serve gives a connection an sshd of its own, as inetd would.
func (h *Host) serve(conn net.Conn) {
	defer conn.Close()
	h.mu.Lock()
	h.conns = append(h.conns, conn)
	h.mu.Unlock()
	sshd := exec.Command("/usr/sbin/sshd", "-i", "-f", filepath.Join(h.dir, "sshd_config"), "-E", filepath.Join(h.dir, "log"))
	in, _ := sshd.StdinPipe()
	out, _ := sshd.StdoutPipe()
	if err := sshd.Start(); err != nil {
		h.tb.Errorf("these tests need OpenSSH's server (openssh-server): %v", err)
		return
	}
	go func() {
		_, _ = io.Copy(gate{in, &h.flowing}, conn)
		in.Close()
	}()
	_, _ = io.Copy(gate{conn, &h.flowing}, out)
	out.Close()
	_ = sshd.Wait()
}

// Pull drops every connection.
func (h *Host) Pull() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, conn := range h.conns {
		conn.Close()
	}
}

// Freeze holds all bytes back, with no word to either end, until thaw.
func (h *Host) Freeze() (thaw func()) {
	h.flowing.Lock()
	thaw = sync.OnceFunc(h.flowing.Unlock)
	h.tb.Cleanup(thaw)
	return thaw
}

type gate struct {
	io.Writer
	open *sync.RWMutex
}

func (g gate) Write(p []byte) (int, error) {
	g.open.RLock()
	g.open.RUnlock() //nolint:staticcheck // only waits for the gate to open
	return g.Writer.Write(p)
}
