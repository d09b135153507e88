package device_test

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// A farHost is a real sshd on loopback, with its own keys and home, behind a
// link that a test can pull or freeze.
type farHost struct {
	testing.TB
	dir, home string
	ssh       string // runs ssh with this host's config, in which it is "far" and "twin"

	flowing sync.RWMutex // locked while the link is frozen
	mu      sync.Mutex
	conns   []net.Conn
}

func startFarHost(t testing.TB) *farHost {
	h := &farHost{TB: t, dir: t.TempDir(), home: t.TempDir()}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	h.must(err)
	h.configure(listener.Addr().(*net.TCPAddr).Port)
	h.must(os.MkdirAll(filepath.Join(h.home, "go/bin"), 0o700))
	h.must(os.Symlink(binary, filepath.Join(h.home, "go/bin/mugen")))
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
	t.Cleanup(func() {
		listener.Close()
		h.pull()
		serving.Wait()
	})
	return h
}

func (h *farHost) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *farHost) configure(port int) {
	for _, key := range []string{"host", "user"} {
		h.must(exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", filepath.Join(h.dir, key)).Run())
	}
	write := func(name, format string) {
		text := os.Expand(format, func(name string) string {
			return map[string]string{"DIR": h.dir, "FAR": h.home, "PORT": fmt.Sprint(port), "$": "$"}[name]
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
	h.ssh = filepath.Join(h.dir, "ssh")
}

// serve gives a connection an sshd of its own, as inetd would.
func (h *farHost) serve(conn net.Conn) {
	defer conn.Close()
	h.mu.Lock()
	h.conns = append(h.conns, conn)
	h.mu.Unlock()
	sshd := exec.Command("/usr/sbin/sshd", "-i", "-f", filepath.Join(h.dir, "sshd_config"), "-E", filepath.Join(h.dir, "log"))
	in, _ := sshd.StdinPipe()
	out, _ := sshd.StdoutPipe()
	if err := sshd.Start(); err != nil {
		h.Errorf("these tests need OpenSSH's server (openssh-server): %v", err)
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

// pull drops every connection.
func (h *farHost) pull() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, conn := range h.conns {
		conn.Close()
	}
}

// freeze holds all bytes back, with no word to either end, until thaw.
func (h *farHost) freeze() (thaw func()) {
	h.flowing.Lock()
	thaw = sync.OnceFunc(h.flowing.Unlock)
	h.Cleanup(thaw)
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
