package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"mugen/internal/chat"
	"mugen/internal/sys/secret"
)

// Verbatim is a string argument that a number cannot stand in for: on its way
// here, 2.10 may have become 2.1.
type Verbatim string

// Typed returns a Tool's Run that decodes the call's input for run. Input is a
// struct with json tags, of strings, ints, float64s, bools, and pointers, slices
// and structs of those.
//
// An argument is honoured or refused by name, and never dropped. A slip that has
// one meaning is taken: a number, truth value, list or object in quotes, 2.0 for
// 2, one item for a list, a name in other letter case. A null is left out.
func Typed[Input any](run func(context.Context, Call, Input) Result) func(context.Context, Call) Result {
	return func(ctx context.Context, call Call) Result {
		var input Input
		if err := call.decode(reflect.ValueOf(&input).Elem()); err != nil {
			return Failf("Not run: %v.", err)
		}
		return run(ctx, call, input)
	}
}

// Take removes a string argument from the call and returns it, or "" if there is
// none. It is for a wrapper that adds an argument to another tool.
func (c *Call) Take(name string) (value string, err error) {
	object, err := c.object()
	if err != nil {
		return "", err
	}
	var others []string
	var given gjson.Result
	for key, argument := range object.ForEach {
		switch {
		case foldName(key.Str) != foldName(name):
			others = append(others, key.Raw+":"+argument.Raw)
		case given.Exists() && given.Raw != argument.Raw:
			return "", givenTwice(name)
		default:
			given = argument
		}
	}
	c.Input = json.RawMessage("{" + strings.Join(others, ",") + "}")
	c.taken = append(slices.Clip(c.taken), name)
	err = decodeValue(name, given, reflect.ValueOf(&value).Elem())
	return value, err
}

func (c *Call) object() (gjson.Result, error) {
	object := gjson.ParseBytes(c.Input)
	if !json.Valid(c.Input) || !object.IsObject() {
		return object, errors.New("the input is not a JSON object")
	}
	return object, nil
}

func (c *Call) decode(into reflect.Value) error {
	object, err := c.object()
	if err != nil {
		return err
	}
	return decodeObject("", object, into, c.taken)
}

// decodeObject fills a struct. In errors, prefix goes before each argument's
// name, and taken are listed with the struct's own.
func decodeObject(prefix string, object gjson.Result, into reflect.Value, taken []string) error {
	names, fields := arguments(into)
	given := map[int]string{}
	for key, value := range object.ForEach {
		i := slices.IndexFunc(names, func(name string) bool { return foldName(name) == foldName(key.Str) })
		if i < 0 {
			return unknownArgument(prefix, key.Str, slices.Concat(names, taken))
		}
		if earlier, again := given[i]; again && earlier != value.Raw {
			return givenTwice(prefix + names[i])
		}
		given[i] = value.Raw
		if err := decodeValue(prefix+names[i], value, fields[i]); err != nil {
			return err
		}
	}
	return nil
}

// arguments returns the fields of a struct that have a JSON name, and those names.
func arguments(of reflect.Value) (names []string, fields []reflect.Value) {
	for _, field := range reflect.VisibleFields(of.Type()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			names = append(names, name)
			fields = append(fields, of.FieldByIndex(field.Index))
		}
	}
	return names, fields
}

func decodeValue(name string, value gjson.Result, into reflect.Value) error {
	if value.Type == gjson.Null {
		return nil
	}
	meant := unquoted(value)
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return decodeValue(name, value, into.Elem())
	case reflect.String:
		return decodeString(name, value, into)
	case reflect.Slice:
		return decodeList(name, value, into)
	case reflect.Struct:
		if !meant.IsObject() {
			return wrongType(name, "an object", value)
		}
		return decodeObject(name+".", meant, into, nil)
	case reflect.Int:
		n, whole := wholeNumber(meant)
		if !whole {
			return wrongType(name, "a whole number", value)
		}
		into.SetInt(n)
	case reflect.Float64:
		if meant.Type != gjson.Number {
			return wrongType(name, "a number", value)
		}
		into.SetFloat(meant.Num)
	case reflect.Bool:
		truth := strings.ToLower(meant.String())
		if truth != "true" && truth != "false" {
			return wrongType(name, "true or false", value)
		}
		into.SetBool(truth == "true")
	default:
		panic("tool.Typed cannot decode a " + into.Type().String())
	}
	return nil
}

func decodeString(name string, value gjson.Result, into reflect.Value) error {
	if n, whole := wholeNumber(value); whole && into.Type() != reflect.TypeFor[Verbatim]() {
		into.SetString(strconv.FormatInt(n, 10))
		return nil
	}
	if json.Unmarshal([]byte(value.Raw), into.Addr().Interface()) != nil {
		return wrongType(name, "a string", value)
	}
	return nil
}

func decodeList(name string, value gjson.Result, into reflect.Value) error {
	items := []gjson.Result{value}
	if meant := unquoted(value); meant.IsArray() {
		items = meant.Array()
	} else if opensList(value.Str) {
		return fmt.Errorf("%s is a string with broken JSON in it: give the list itself", name)
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if err := decodeValue(fmt.Sprintf("%s[%d]", name, i), item, into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

// opensList reports whether text starts as a JSON list of strings or objects does.
func opensList(text string) bool {
	rest, bracket := strings.CutPrefix(strings.TrimSpace(text), "[")
	return bracket && strings.IndexAny(strings.TrimSpace(rest), `"{`) == 0
}

// unquoted returns the JSON that a string holds, or else the value itself.
func unquoted(value gjson.Result) gjson.Result {
	if value.Type == gjson.String && json.Valid([]byte(value.Str)) {
		return gjson.Parse(value.Str)
	}
	return value
}

func wholeNumber(value gjson.Result) (n int64, ok bool) {
	const exact = 1 << 53 // up to here, a float64 has every whole number
	if value.Type != gjson.Number {
		return 0, false
	}
	if n, err := strconv.ParseInt(value.Raw, 10, 64); err == nil {
		return n, true
	}
	return int64(value.Num), value.Num == math.Trunc(value.Num) && math.Abs(value.Num) <= exact
}

func unknownArgument(prefix, name string, known []string) error {
	var hint string
	if near, ok := Nearest(name, known); ok {
		hint = fmt.Sprintf(" (did you mean %s?)", near)
	}
	return fmt.Errorf("there is no argument %q%s. The arguments are %s", prefix+excerpt(name), hint, strings.Join(known, ", "))
}

func givenTwice(name string) error { return fmt.Errorf("%s is given twice", name) }

func wrongType(name, want string, got gjson.Result) error {
	return fmt.Errorf("%s must be %s, not %s", name, want, excerpt(got.Raw))
}

// excerpt returns enough of the model's own text to know it by.
func excerpt(text string) string {
	text = strings.ToValidUTF8(secret.Redact(text), "\uFFFD")
	if head := chat.HeadChars(text, 80); head != text {
		return head + "…"
	}
	return text
}
