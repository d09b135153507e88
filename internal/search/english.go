package search

import (
	"strings"
	"sync"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// stems remembers the stem of each word that it has been asked for.
type stems map[string]string

// maxStems bounds the memory that stems takes.
const maxStems = 1 << 16

// of returns the form that a folded word shares with its inflections.
func (s stems) of(word string) string {
	stem, known := s[word]
	if known {
		return stem
	}
	if len(s) == maxStems {
		clear(s)
	}
	word = strings.Clone(word) // or the map would keep the whole message alive
	stem = plainForm(word)
	if isASCII(stem) {
		env := snowballstem.NewEnv(stem)
		english.Stem(env)
		stem = env.Current()
	}
	s[word] = stem
	return stem
}

func plainForm(word string) string {
	if plain, irregular := plainForms()[word]; irregular {
		return plain
	}
	return word
}

// plainForms maps the inflections that no suffix rule reaches. Those that are
// often another word (bit, left, rose, ground) are not listed.
var plainForms = sync.OnceValue(func() map[string]string {
	const irregular = `beat:beaten become:became begin:began,begun bend:bent bite:bitten
	blow:blew,blown break:broke,broken bring:brought build:built burn:burnt buy:bought catch:caught
	choose:chose,chosen come:came deal:dealt dig:dug draw:drew,drawn dream:dreamt drink:drank,drunk
	drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed feel:felt fight:fought find:found
	fly:flew,flown forget:forgot,forgotten forgive:forgave,forgiven freeze:froze,frozen get:got,gotten
	give:gave,given go:went,gone,goes grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held
	keep:kept know:knew,known lead:led learn:learnt lend:lent lose:lost make:made mean:meant meet:met
	overcome:overcame overwrite:overwrote,overwritten pay:paid rebuild:rebuilt rewrite:rewrote,rewritten
	ride:rode,ridden run:ran say:said see:saw,seen seek:sought sell:sold send:sent shake:shook,shaken
	shoot:shot show:shown sing:sang,sung sink:sank,sunk sit:sat sleep:slept speak:spoke,spoken
	spend:spent stand:stood steal:stole,stolen stick:stuck strike:struck swim:swam,swum take:took,taken
	teach:taught tear:tore,torn tell:told think:thought throw:threw,thrown understand:understood
	wake:woke,woken wear:wore,worn win:won write:wrote,written
	child:children foot:feet index:indices man:men mouse:mice person:people tooth:teeth woman:women`
	forms := map[string]string{}
	for entry := range strings.FieldsSeq(irregular) {
		plain, inflections, _ := strings.Cut(entry, ":")
		for inflection := range strings.SplitSeq(inflections, ",") {
			forms[inflection] = plain
		}
	}
	return forms
})

// grammar holds the words that shape a question but say nothing of its subject.
var grammar = wordSet(`a about after again all also am an and any are as at be because been before
	being between both but by can could did do does doing done during each for from had has have
	having he her here hers herself him himself his how i if in into is it its just kind kinds
	likely many me mention mentioned might more most much my myself no nor not of on once only or
	other our ours out over same shall she should so some sort such than that the their theirs them
	themselves then there these they this those through to too type types until up us very was we
	were what when where whether which while who whom whose why will with would you your yours`)

// chatter holds the words with which people steer a conversation. They can be
// searched for, but are no reason to recall anything.
var chatter = wordSet(`actually ago ahead alright already anything anyway awesome back bye carry
	continue cool correct earlier else ever everything exactly fine get go good great hello hey hi hmm
	instead keep know let like look looks maybe need never next nice nope nothing now off oh ok okay one
	perfect please proceed really recall remember remind right say something sorry sounds still stop
	sure tell thank thanks thing things think try wait want well yeah yep yes yet`)

func wordSet(list string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for w := range strings.FieldsSeq(list) {
			set[w] = true
		}
		return set
	})
}
