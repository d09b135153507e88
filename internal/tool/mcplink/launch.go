package mcplink

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"mugen/internal/sys/home"
	"mugen/internal/sys/proc"
)

// program returns the Dial of a server that mugen starts.
func (e entry) program(dataDir string, groups *proc.Groups) (Dial, error) {
	if strings.TrimSpace(e.Command) == "" {
		return nil, errors.New(`it needs a "command" or a "url"`)
	}
	vars := expander{dir: dataDir}
	p := Program{Groups: groups, Dir: vars.path(e.Cwd)}
	env := e.environment(&vars)
	for _, name := range slices.Sorted(maps.Keys(env)) {
		p.Env = append(p.Env, name+"="+env[name])
	}
	p.Command = e.commandLine(&vars)
	if vars.err != nil {
		return nil, vars.err
	}
	p.Command[0] = findIn(env["PATH"], p.Command[0])
	if p.Dir != "" && !isDir(p.Dir) {
		return nil, fmt.Errorf("cwd %s is not a directory", p.Dir)
	}
	return p.Dial, nil
}

// environment returns the variables of envFile, and over them those of env.
func (e entry) environment(vars *expander) map[string]string {
	env := map[string]string{}
	if e.EnvFile != "" {
		fromFile, err := readEnvFile(vars.path(e.EnvFile))
		vars.fail(err)
		maps.Copy(env, fromFile)
	}
	for name, value := range e.Env {
		env[name] = vars.text(string(value))
	}
	return env
}

func readEnvFile(path string) (map[string]string, error) {
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read envFile: %w", err)
	}
	env, err := godotenv.UnmarshalBytes(text)
	if err != nil { // which quotes the file, secrets and all
		return nil, fmt.Errorf("envFile %s has a line that is not NAME=value", path)
	}
	return env, nil
}

// commandLine returns the command and its arguments. Cursor's files may have
// them all in "command", which is clear enough if nothing in it is quoted.
func (e entry) commandLine(vars *expander) []string {
	command, err := home.Expand(vars.text(strings.TrimSpace(e.Command)))
	vars.fail(err)
	line := []string{command}
	for _, arg := range e.Args {
		line = append(line, vars.text(string(arg)))
	}
	words := strings.Fields(command)
	if len(line) == 1 && len(words) > 1 && !strings.ContainsAny(command, `"'\`) && !isProgram(command) {
		return words
	}
	return line
}

// findIn looks for a command on the server's own PATH. Failing that it returns
// the command as it is, to be looked for on mugen's.
func findIn(searchPath, command string) string {
	if strings.Contains(command, "/") {
		return command
	}
	for _, dir := range filepath.SplitList(searchPath) {
		if path := filepath.Join(dir, command); filepath.IsAbs(path) && isProgram(path) {
			return path
		}
	}
	return command
}

func isProgram(path string) bool {
	_, err := exec.LookPath(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
