package mcplink

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadConfig decodes a JSON file that a person may have edited, and refuses a
// key that into has no field for. A missing or blank file leaves into as it is.
func ReadConfig[T any](path string, into *T) error {
	data, err := readText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil || len(data) == 0 {
		return err
	}
	return decodeStrictly(data, into)
}

// readText returns a file as UTF-8, without a BOM or white space at its end.
func readText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return bytes.TrimRight(data, " \t\r\n"), err
}

// decode is json.Unmarshal with errors for people.
func decode[T any](data []byte, into *T) error {
	err := json.Unmarshal(data, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n"))
		return fmt.Errorf("line %d is not valid JSON: %w", line, err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be this %s", cmp.Or(wrong.Field, "the whole"), wrong.Value)
	}
	return err
}

// decodeStrictly also refuses what decode would drop: an unknown or repeated key.
func decodeStrictly[T any](data []byte, into *T) error {
	if err := decode(data, into); err != nil {
		return err
	}
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	if err := strict.Decode(new(T)); err != nil {
		key := strings.TrimPrefix(err.Error(), "json: unknown field ")
		return fmt.Errorf("mugen cannot honour the key %s: check its spelling, or remove it", key)
	}
	return checkRepeats(gjson.ParseBytes(data))
}

// checkRepeats returns an error if any object in value has a key twice.
func checkRepeats(value gjson.Result) error {
	if !value.IsObject() && !value.IsArray() {
		return nil
	}
	seen := map[string]bool{}
	for key, member := range value.ForEach {
		if value.IsObject() && seen[key.Str] {
			return fmt.Errorf("the key %q is there twice: keep one", key.Str)
		}
		seen[key.Str] = true
		if err := checkRepeats(member); err != nil {
			return err
		}
	}
	return nil
}

// A scalar is text that may be written as a number or a boolean too, as a port is.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	switch gjson.ParseBytes(data).Type {
	case gjson.Number, gjson.True, gjson.False:
		*s = scalar(data)
		return nil
	default:
		return json.Unmarshal(data, (*string)(s))
	}
}
