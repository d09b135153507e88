package conformance

import (
	"net/http"
	"slices"
	"testing"

	"mugen/internal/model"
	"mugen/internal/model/modeltest"
	"mugen/internal/testkit/fakeapi"
)

func TestRemarksAreSaidAndReasoningIsNot(t *testing.T) {
	t.Parallel()
	const ran, asked = "shell: {}", "user: Which port?"
	call := func(r fakeapi.Reply) fakeapi.Reply { return r.Call("shell", "{}") }
	silent, hm := call(fakeapi.Reply{}), fakeapi.Think("Hm.")
	for name, c := range map[string]struct {
		model   string
		steered bool
		replies []fakeapi.Reply
		story   []string // up to the last reply
	}{
		"reasoning alone": {"opus-5.5", false, []fakeapi.Reply{call(hm), call(hm)},
			[]string{"thought: Hm.", ran, "thought: Hm.", ran}},
		"a remark after reasoning": {"sonnet-5.5", false, []fakeapi.Reply{call(hm.Think("It is 80."))},
			[]string{"thought: Hm.", "said: It is 80.", ran}},
		"an answer, and reasoning again": {"opus-5.5", true, []fakeapi.Reply{silent, call(fakeapi.Think("It is 80.")), call(hm)},
			[]string{ran, asked, "said: It is 80.", ran, "thought: Hm.", ran}},
		"an answer that had to be looked up": {"opus-5.5", true, []fakeapi.Reply{silent, silent, call(fakeapi.Think("It is 80."))},
			[]string{ran, asked, ran, "said: It is 80.", ran}},
		"an answer after reasoning": {"opus-5.5", true, []fakeapi.Reply{silent, call(hm.Think("It is 80."))},
			[]string{ran, asked, "thought: Hm.", "said: It is 80.", ran}},
		"an answer in text": {"opus-5.5", true, []fakeapi.Reply{silent, call(hm.Say("It is 80.")), call(hm)},
			[]string{ran, asked, "thought: Hm.", "said: It is 80.", ran, "thought: Hm.", ran}},
		"a model whose remarks are all text": {"claude-opus-4-6", true, []fakeapi.Reply{silent, call(hm)},
			[]string{ran, asked, "thought: Hm.", ran}},
	} {
		t.Run(name, func(t *testing.T) {
			onBoth(t, func(r *rig) {
				r.backend = model.KeepRemarks(r.backend)
				r.script(c.replies...)
				r.script(hm.Think("So.").Say("Done."))
				if c.steered {
					r.host.Type(model.Block{Text: "Which port?"})
				}
				req := modeltest.Turn("Go.")
				req.Pick.Model = c.model
				r.converse(req)
				r.wantStory(slices.Concat(c.story, []string{"thought: Hm.", "thought: So.", "said: Done.", "answered"})...)
			})
		})
	}
}

func TestRemarkIsWithdrawnAsThinkingBeforeItIsSaid(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.backend = model.KeepRemarks(r.backend)
		r.script(fakeapi.Think("Hm.").Think("It is 80.").Call("shell", "{}"))
		r.converse(modeltest.Turn("Go."))
		events := modeltest.Seen[model.Event](r.host)
		if at := slices.Index(events, model.Event(model.Said{Text: "It is 80."})); at < 1 || events[at-1] != (model.Void{}) {
			r.Errorf("the events are %+v", events)
		}
	})
}

func TestRemarkOfAFailedResponseIsNotSaid(t *testing.T) {
	onBoth(t, func(r *rig) {
		r.backend = model.KeepRemarks(r.backend)
		r.script(fakeapi.Think("Hm.").Think("It is 80.").Call("shell", `{"command":"half"}`).Spoil(fakeapi.ErrorEvent))
		r.fake.Always(fakeapi.Turn, fakeapi.Status(http.StatusBadRequest, "Something is off."))
		modeltest.WantFailure(r, r.try(r.Context(), modeltest.Turn("Go.")), model.Rejected)
		r.wantStory("thought: Hm.", "thought: It is 80.")
	})
}
