package proto

import (
	"encoding/json"
	"fmt"
	"reflect"
)

// One of each command and event. In JSON, each goes by the name of its type.
var (
	commands = []Command{
		Send{}, SetGoal{}, TakeBack{}, SendNow{}, StopTurn{}, StopAgent{}, StopAll{}, SetPick{}, SetPlan{}, Halt{}, RunShell{},
	}
	events = []Event{
		Logged{}, Shown{}, Delta{}, Void{}, Output{}, Notice{}, GaveUp{}, TurnEnded{}, Missed{}, Status{},
	}
)

type envelope[Body any] struct {
	Type string `json:"type"`
	Body Body   `json:"body"`
}

// MarshalCommand returns a command as JSON.
func MarshalCommand(c Command) ([]byte, error) { return marshal(c) }

// UnmarshalCommand reads what MarshalCommand wrote.
func UnmarshalCommand(data []byte) (Command, error) { return unmarshal(data, commands) }

// MarshalEvent returns an event as JSON.
func MarshalEvent(e Event) ([]byte, error) { return marshal(e) }

// UnmarshalEvent reads what MarshalEvent wrote.
func UnmarshalEvent(data []byte) (Event, error) { return unmarshal(data, events) }

func marshal[T any](v T) ([]byte, error) {
	return json.Marshal(envelope[T]{reflect.TypeOf(v).Name(), v})
}

func unmarshal[T any](data []byte, kinds []T) (none T, err error) {
	var e envelope[json.RawMessage]
	if err := json.Unmarshal(data, &e); err != nil {
		return none, err
	}
	for _, kind := range kinds {
		if t := reflect.TypeOf(kind); t.Name() == e.Type {
			body := reflect.New(t)
			err := json.Unmarshal(e.Body, body.Interface())
			return body.Elem().Interface().(T), err
		}
	}
	return none, fmt.Errorf("there is no %s %q", reflect.TypeFor[T]().Name(), e.Type)
}
