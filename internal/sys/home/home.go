// Package home reads and writes paths that start with a tilde.
package home

import (
	"errors"
	"os"
	"os/user"
	"path/filepath"
	"strings"
)

// Expand replaces a leading "~" or "~user" as a shell does: the name of no user
// stays as it is. The path is not cleaned.
func Expand(path string) (string, error) {
	first, _, _ := strings.Cut(path, "/")
	name, ok := strings.CutPrefix(first, "~")
	if !ok {
		return path, nil
	}
	rest := path[len(first):]
	if name == "" {
		dir, err := os.UserHomeDir()
		if err != nil {
			return "", errors.New("HOME is not set: set it, or give a full path")
		}
		return dir + rest, nil
	}
	if owner, err := user.Lookup(name); err == nil {
		return owner.HomeDir + rest, nil
	}
	return path, nil
}

// Resolve is Expand, and then takes a relative path to start at dir. The path is
// not cleaned: after a symbolic link, ".." is for the system to resolve.
func Resolve(dir, path string) (string, error) {
	path, err := Expand(path)
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	return dir + "/" + path, nil
}

// Shorten writes the home directory, or a path under it, with a tilde.
func Shorten(path string) string {
	dir, _ := os.UserHomeDir()
	dir = strings.TrimRight(dir, "/")
	if dir == "" || !strings.HasPrefix(path+"/", dir+"/") {
		return path
	}
	return "~" + path[len(dir):]
}
