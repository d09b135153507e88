package store_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"

	"mugen/internal/chat"
)

func TestCheckSeesAnyChangedByte(t *testing.T) {
	r := smallChat(t)
	for _, name := range []string{mainFile, treeFile, agentFile} {
		whole := r.read(name)
		// The last two lines: one has a record after it, and one has none.
		start := strings.LastIndex(whole[:strings.LastIndex(whole[:len(whole)-1], "\n")], "\n")
		for at := start; at < len(whole); at++ {
			r.write(name, whole[:at], string(whole[at]^1), whole[at+1:])
			reader := r.reader()
			report := r.check(reader)
			r.must(reader.Close())
			if len(report.Faults) == 0 || report.Messages != 4 {
				t.Errorf("%s, with %q changed after %q: %+v", name, whole[at], whole[at-12:at], report)
			}
		}
		r.write(name, whole)
	}
}

func TestARecordWithADamagedIDKeepsItsPlace(t *testing.T) {
	for _, c := range []struct {
		id, stated int
		checksums  bool
	}{{1, 9, true}, {2, 0, true}, {3, 7, true}, {3, 1, true}, {1, 9, false}, {2, 0, false}, {1, 2, false}, {3, 7, false}} {
		for log, name := range map[string]string{"": mainFile, agent: agentFile} {
			t.Run(fmt.Sprint(log, c), func(t *testing.T) {
				r := smallChat(t)
				want, counts := texts(t, r.reader().Log(log)), r.read("counts.json")
				if !c.checksums {
					r.dropChecksums()
					r.write("counts.json", counts)
				}
				r.edit(name, fmt.Sprintf(`"i":%d`, c.id), fmt.Sprintf(`"i":%d`, c.stated))
				faults := r.check(r.reader()).Faults
				if len(faults) != 1 || !strings.Contains(faults[0], fmt.Sprintf("message %d is damaged: its id reads %d", c.id, c.stated)) {
					t.Errorf("faults: %q", faults)
				}
				r.must(r.open().appendTo(log, "next"))
				r.must(r.Repair(r.check(r.Store)))
				r.close()
				r.dropDerived()
				if got := texts(t, r.open().Log(log)); fmt.Sprint(got) != fmt.Sprint(append(want, "next")) {
					t.Errorf("the log has %q", got)
				}
				r.wantIn(strings.Join(r.wantWhole().Notes, "\n"), "its id reads")
			})
		}
	}
}

func TestADamagedIDInTheTreeOrTheCountsLosesNoMessage(t *testing.T) {
	for _, damage := range []func(*rig){
		func(r *rig) { r.edit(treeFile, `"i":3`, `"i":9`); r.dropDerived() },
		func(r *rig) { r.edit(treeFile, `"i":3`, `"i":9`); r.dropChecksums() },
		func(r *rig) { r.edit("counts.json", `"":4`, `"":9`) },
		func(r *rig) { r.edit("tree.progress", `"reach":4`, `"reach":9`) },
		func(r *rig) {
			r.edit("main.progress", `"count":4`, `"count":2`)
			r.remove("counts.json")
			r.remove("tree")
		},
	} {
		r := smallChat(t)
		damage(r)
		r.open().wantTexts(r.Store, "text 0", "text 1", "text 2", "text 3")
	}
}

func TestTheWordsOfADamagedRecordAreKept(t *testing.T) {
	r := smallChat(t).open()
	r.say("my only copy", "of these words", "last")
	r.close()
	r.edit(mainFile, "only", "onlz")
	r.edit(mainFile, `"of these words"`, `"of these words#`)
	r.must(r.open().Repair(r.check(r.Store)))
	got := texts(t, r.Log(""))
	r.wantIn(got[4], "my onlz copy")
	r.wantIn(got[5], "lost", "of these words")
	r.wantIn(strings.Join(r.wantWhole().Notes, "\n"), "message 4 was edited or damaged", "message 5 was lost")
}

func TestAnIDThatWasGivenTwiceIsAFault(t *testing.T) {
	r := newRig(t)
	r.write(mainFile, line(0, "a", ""), line(1, "b", ""), line(1, "c", ""), line(2, "d", ""))
	r.wantIn(strings.Join(r.check(r.reader()).Faults, "\n"), "message 1 is logged a second time")
}

func TestADamagedImageIsAFault(t *testing.T) {
	var picture bytes.Buffer
	r := newRig(t).open()
	r.must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4))))
	name, err := r.AddImage(picture.Bytes())
	r.must(err)
	r.must(r.appendTo("", "look\n"+chat.ImageMarker(name)))
	r.wantWhole()
	r.edit("docs/images/"+name, "IDAT", "IDAU")
	r.wantIn(strings.Join(r.check(r.reader()).Faults, "\n"), name+" was edited or damaged")
}

func TestADraftThatCannotBeReadIsAnError(t *testing.T) {
	r := smallChat(t).open()
	r.must(os.Mkdir(r.Path("draft"), 0o700))
	if _, err := r.Draft(); err == nil {
		t.Error("it passes for no draft")
	}
}
