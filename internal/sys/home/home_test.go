package home_test

import (
	"os/user"
	"testing"

	"mugen/internal/sys/home"
)

func TestResolve(t *testing.T) {
	t.Setenv("HOME", "/home/ana")
	root, err := user.Lookup("root")
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"~":           "/home/ana",
		"~/a/../b":    "/home/ana/a/../b",
		"~root/a":     root.HomeDir + "/a",
		"~no-such/a":  "/project/~no-such/a",
		"a/~":         "/project/a/~",
		"/etc/passwd": "/etc/passwd",
	} {
		if got, err := home.Resolve("/project", path); got != want || err != nil {
			t.Errorf("Resolve(%q) = %q, %v; want %q", path, got, err, want)
		}
	}
	t.Setenv("HOME", "")
	if got, err := home.Resolve("/project", "~/a"); err == nil {
		t.Errorf("without a HOME, ~/a became %q", got)
	}
}

func TestShorten(t *testing.T) {
	for _, c := range []struct{ home, path, want string }{
		{"/home/ana", "/home/ana", "~"},
		{"/home/ana/", "/home/ana/a", "~/a"},
		{"/home/ana", "/home/anabel", "/home/anabel"},
		{"/", "/etc", "/etc"},
		{"", "/etc", "/etc"},
	} {
		t.Setenv("HOME", c.home)
		if got := home.Shorten(c.path); got != c.want {
			t.Errorf("with HOME=%q, Shorten(%q) = %q; want %q", c.home, c.path, got, c.want)
		}
	}
}
