package store

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"mugen/internal/chat"
	"mugen/internal/store/disk"
	"mugen/internal/store/layout"
	"mugen/internal/store/record"
)

const (
	turnName     = "mugen's turn"
	peerTurnName = "Unii's turn"
	vendor       = "claude-api"
)

// A View is view.json.
type View struct {
	Parts     []chat.Span // the chat's view; it may stop short of the log's end
	Batch     bool
	Seen      []chat.Span // the summariser's view
	SeenBatch bool
	Pick      chat.Pick // zero if none was chosen
	Goal      string
	Turn      bool // a turn was running
	Agents    []string
}

type viewJSON struct {
	partsJSON
	Seen *partsJSON `json:"seen"`
	Pick *pickJSON  `json:"pick"`
	Goal *string    `json:"goal"`
	Work []string   `json:"work"`
	// Day 0 tells UniiChat to rebuild its own indexes, which mugen does not keep.
	Main position `json:"main"`
	Tree position `json:"tree"`
}

type partsJSON struct {
	Parts [][2]uint `json:"parts"`
	Batch bool      `json:"batch"`
}

type pickJSON struct {
	Vendor string      `json:"vendor"`
	Model  string      `json:"model"`
	Effort chat.Effort `json:"effort"`
	Speed  string      `json:"speed"`
}

type position [2]float64

var viewKeys = []string{"parts", "batch", "seen", "pick", "goal", "work", "main", "tree"}

// LoadView reads view.json, unless it is missing or unreadable.
func (s *Store) LoadView() (v View, ok bool) {
	v, err := s.readView()
	return v, err == nil
}

func (s *Store) readView() (View, error) {
	data, err := disk.ReadText(s.Path(layout.View))
	if err != nil {
		return View{}, err
	}
	v, err := parseView(data)
	if err != nil {
		return View{}, fmt.Errorf("%s is %w (%w)", layout.View, ErrDamaged, err)
	}
	return v, nil
}

func parseView(data []byte) (View, error) {
	var file viewJSON
	if err := json.Unmarshal(data, &file); err != nil {
		return View{}, err
	} else if file.Parts == nil {
		return View{}, errors.New(`it has no "parts"`)
	}
	seen := cmp.Or(file.Seen, &file.partsJSON)
	v := View{Batch: file.Batch, SeenBatch: seen.Batch, Goal: *cmp.Or(file.Goal, new(string))}
	var err1, err2 error
	v.Parts, err1 = file.spans()
	v.Seen, err2 = seen.spans()
	if p := file.Pick; p != nil {
		// A model that mugen does not offer is no choice.
		if pick, err := chat.ParsePick(p.Model+":"+string(p.Effort)+":"+p.Speed, chat.Pick{Effort: "medium"}); err == nil {
			v.Pick = pick
		}
	}
	for _, name := range file.Work {
		if name == turnName || name == peerTurnName {
			v.Turn = true
		} else {
			v.Agents = append(v.Agents, name)
		}
	}
	return v, cmp.Or(err1, err2)
}

func (p partsJSON) spans() (spans []chat.Span, err error) {
	for _, pair := range p.Parts {
		sp, ok := record.Span(pair[0], pair[1])
		if !ok {
			return nil, fmt.Errorf("%v is not a node", pair)
		}
		spans = append(spans, sp)
	}
	return spans, nil
}

func partsOf(spans []chat.Span, batch bool) partsJSON {
	p := partsJSON{Parts: make([][2]uint, len(spans)), Batch: batch}
	for i, sp := range spans {
		p.Parts[i] = [2]uint{uint(sp.Level()), uint(sp.Index())}
	}
	return p
}

// SaveView replaces view.json, keeping the keys that other programs put there.
func (s *Store) SaveView(v View) error {
	file := viewJSON{partsJSON: partsOf(v.Parts, v.Batch), Seen: new(partsOf(v.Seen, v.SeenBatch)), Work: []string{}}
	if v.Pick != (chat.Pick{}) {
		file.Pick = &pickJSON{vendor, v.Pick.Model, v.Pick.Effort, v.Pick.Speed()}
	}
	if v.Goal != "" {
		file.Goal = &v.Goal
	}
	if v.Turn {
		file.Work = append(file.Work, turnName)
	}
	file.Work = append(file.Work, v.Agents...)
	data, err := marshal(file)
	if err != nil {
		return err
	}
	foreign, err := s.foreignViewKeys()
	if err != nil {
		return err
	}
	return s.writeFile(layout.View, slices.Concat(bytes.TrimSuffix(data, []byte("}\n")), foreign, []byte("}")))
}

// foreignViewKeys returns the members of view.json that mugen does not know,
// each after a comma.
func (s *Store) foreignViewKeys() ([]byte, error) {
	data, err := disk.ReadText(s.Path(layout.View))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var members map[string]json.RawMessage
	_ = json.Unmarshal(data, &members) // a damaged file has none
	var b bytes.Buffer
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if !slices.Contains(viewKeys, key) {
			b.Write(append(record.AppendString([]byte{','}, key), ':'))
			_ = json.Compact(&b, members[key]) // it has just been parsed
		}
	}
	return b.Bytes(), nil
}

// setDamagedViewAside moves a damaged view.json out of the way of the next save.
// One that cannot be read is an error, since it may be sound.
func (s *Store) setDamagedViewAside() error {
	_, err := s.readView()
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if !errors.Is(err, ErrDamaged) {
		return err
	}
	outcome := "the view is rebuilt"
	if s.disk.Rename(s.Path(layout.View), s.Path(layout.BadView)) == nil {
		outcome = "it is kept as " + layout.BadView + " and " + outcome
	}
	s.warnings = append(s.warnings, fmt.Sprintf("%v: %s; set the model and the goal again", err, outcome))
	return nil
}
