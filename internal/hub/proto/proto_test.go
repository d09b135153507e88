package proto_test

import (
	"encoding/json"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"testing"
	"time"

	"mugen/internal/hub/proto"
)

// fill sets every field in v to something that is not zero.
func fill(v reflect.Value) {
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Date(2027, 1, 2, 3, 4, 5, 6, time.UTC)))
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			fill(field)
		}
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case v.Kind() == reflect.String:
		v.SetString("<é\n\"")
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(7)
	default:
		v.SetFloat(0.5)
	}
}

// survives checks each type that a file gives a marker method to, so that a new
// one cannot be forgotten.
func survives[T any](t *testing.T, file string, marshal func(T) ([]byte, error), unmarshal func([]byte) (T, error)) {
	source, err := parser.ParseFile(token.NewFileSet(), file, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, decl := range source.Decls {
		marker, ok := decl.(*ast.FuncDecl)
		if !ok || marker.Name.IsExported() {
			continue
		}
		name := marker.Recv.List[0].Type.(*ast.Ident).Name
		zero, err := unmarshal([]byte(`{"type":"` + name + `","body":{}}`))
		if err != nil {
			t.Fatal(err)
		}
		filled := reflect.New(reflect.TypeOf(zero)).Elem()
		fill(filled)
		data, err := marshal(filled.Interface().(T))
		if err != nil {
			t.Fatal(err)
		}
		if back, err := unmarshal(data); err != nil || !reflect.DeepEqual(back, filled.Interface()) {
			t.Errorf("%+v comes back as %+v, %v", filled, back, err)
		}
		checked++
	}
	if checked == 0 {
		t.Errorf("%s has no types", file)
	}
}

func TestEveryCommandAndEventSurvivesJSON(t *testing.T) {
	survives(t, "command.go", proto.MarshalCommand, proto.UnmarshalCommand)
	survives(t, "event.go", proto.MarshalEvent, proto.UnmarshalEvent)
}

func TestWhatIsNotKnownIsAnError(t *testing.T) {
	for _, data := range []string{``, `{}`, `{"type":"Status","body":{}}`, `{"type":"Send","body":{"text":1}}`} {
		if command, err := proto.UnmarshalCommand([]byte(data)); err == nil {
			t.Errorf("%s is read as %#v", data, command)
		}
	}
}

func TestAnErrorIsKnownByItsCodeAfterJSON(t *testing.T) {
	data, _ := json.Marshal(proto.ErrClosed)
	back := new(proto.Error)
	if json.Unmarshal(data, back) != nil || !errors.Is(back, proto.ErrClosed) || errors.Is(back, &proto.Error{Code: proto.Invalid}) {
		t.Errorf("%s comes back as %#v", data, back)
	}
}
